#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static void (*on_exhaustion)(void);

void memory_on_exhaustion(void (*handler)(void)) {
    on_exhaustion = handler;
}

void *memory_checked(void *allocated) {
    if (allocated) {
        return allocated;
    }
    if (on_exhaustion) {
        on_exhaustion();
    }
    abort();
}

/* Huge pages spare a large table most of its page faults and its misses of the TLB. */
static void *with_huge_pages(void *block, size_t size) {
    enum { LARGE_SIZE = 4 << 20 };
    if (size >= LARGE_SIZE) {
        const size_t lead = (uintptr_t)block % (size_t)getpagesize();
        madvise((char *)block - lead, lead + malloc_usable_size(block), MADV_HUGEPAGE);
    }
    return block;
}

void *memory_allocate(size_t count, size_t size) {
    return with_huge_pages(memory_checked(calloc(count ? count : 1, size)), count * size);
}

void *memory_resize(void *block, size_t count, size_t size) {
    return with_huge_pages(memory_checked(reallocarray(block, count ? count : 1, size)),
                           count * size);
}

char *memory_vformat(const char *format, va_list arguments) {
    char *text = NULL;
    return memory_checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *memory_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    return text;
}
