/* Allocation outside the recorder. It never returns NULL: the command decides how to end. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

/* `handler` must not return. Without one, running out of memory aborts. */
void memory_on_exhaustion(void (*handler)(void));

/* Passes on what some other allocator has returned, unless that is NULL. */
__attribute__((returns_nonnull)) void *memory_checked(void *allocated);

/* Each result is the caller's to free. New memory from memory_allocate is zeroed. */
__attribute__((returns_nonnull)) void *memory_allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *memory_format(const char *format, ...);
__attribute__((returns_nonnull, format(printf, 1, 0))) char *memory_vformat(const char *format,
                                                                            va_list arguments);

static inline void memory_free_string(char **string) {
    free(*string);
}

/* Declares a string that is freed at the end of its block. */
#define OWNED_STRING __attribute__((cleanup(memory_free_string))) char *

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
