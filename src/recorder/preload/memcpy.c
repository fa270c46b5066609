/*
 * The recorder's own copies go straight to libc, by names that nothing replaces. ThreadSanitizer's
 * memcpy would see our writes but not our atomics, and report races in the program.
 */
#include <stddef.h>
#include <stdint.h>

#define UNREPLACED(name, Target, Source)                                   \
    Target libc_##name(Target to, Source from, size_t size,                \
                       size_t room) __asm__("__" #name "_chk");            \
    __attribute__((visibility("hidden")))                                  \
    Target own_##name(Target to, Source from, size_t size) __asm__(#name); \
    Target own_##name(Target to, Source from, size_t size) {               \
        return libc_##name(to, from, size, SIZE_MAX);                      \
    }

UNREPLACED(memcpy, void *, const void *)
UNREPLACED(mempcpy, void *, const void *)
UNREPLACED(memmove, void *, const void *)
UNREPLACED(memset, void *, int)
