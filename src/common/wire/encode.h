/* Lays out the body of a record: its struct, and then its strings. */
#pragma once

#include <limits.h>
#include <string.h>

#include "wire/wire.h"

enum { WIRE_MAX_STRINGS = 8 };

/* A NULL string is empty, and a very long one is shortened. */
static inline size_t wire_string_length(const char *string) {
    return string ? strnlen(string, PATH_MAX) : 0;
}

static inline size_t wire_body_size(size_t size, const char *const *strings, size_t string_count) {
    for (size_t i = 0; i < string_count; i++) {
        size += wire_string_length(strings[i]) + 1;
    }
    return size;
}

/* `to` has room for wire_body_size bytes. */
static inline void wire_write_body(char *to, const void *body, size_t size,
                                   const char *const *strings, size_t string_count) {
    to = size ? mempcpy(to, body, size) : to;
    for (size_t i = 0; i < string_count; i++) {
        to = strings[i] ? mempcpy(to, strings[i], wire_string_length(strings[i])) : to;
        *to++ = '\0';
    }
}
