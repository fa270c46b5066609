#include "base/memory.h"

#include <stdio.h>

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

void *memory_allocate(size_t count, size_t size) {
    return memory_checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *block, size_t count, size_t size) {
    return memory_checked(reallocarray(block, count ? count : 1, size));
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
