/*
 * Reads V8's objects at any instruction, even while the collector moves them. Any value may be
 * garbage, so what cannot be read comes back as zero.
 */
#pragma once

#include "build.h"
#include "kit/memory.h"

/* A small integer, or the address of an object plus one. */
typedef uintptr_t Tagged;

enum {
    V8_WORD = sizeof(Tagged),
    V8_OBJECT_TAG = 1,
    V8_NO_TYPE = -1,
    /* Of an array of values or of bytes. */
    V8_ARRAY_LENGTH = 8,
    V8_ARRAY_ITEMS = 16,
};

static inline bool v8_is_integer(Tagged value) {
    return (uint32_t)value == 0;
}

static inline int32_t v8_integer(Tagged value) {
    return (int32_t)(value >> 32);
}

/* A fault costs microseconds, so this spares most of those that garbage would cause. */
static inline bool v8_may_be_object(Tagged value) {
    enum { ADDRESS_BITS = 47, FIRST_ADDRESS = 1 << 16 };
    return value % V8_WORD == V8_OBJECT_TAG && value >> ADDRESS_BITS == 0 && value > FIRST_ADDRESS;
}

static inline Tagged v8_field(const SeamMemory *memory, Tagged object, size_t offset) {
    return v8_may_be_object(object) ? read_word(memory, object - V8_OBJECT_TAG + offset) : 0;
}

static inline uint32_t v8_length(const SeamMemory *memory, Tagged array) {
    const Tagged length = v8_field(memory, array, V8_ARRAY_LENGTH);
    return v8_is_integer(length) && v8_integer(length) > 0 ? v8_integer(length) : 0;
}

/* A weak reference comes back as a strong one. */
static inline Tagged v8_item(const SeamMemory *memory, Tagged array, size_t index) {
    enum { WEAK_BIT = 2 };
    return v8_field(memory, array, V8_ARRAY_ITEMS + index * V8_WORD) & ~(Tagged)WEAK_BIT;
}

/* The object's instance type, or V8_NO_TYPE. */
int v8_type(const SeamMemory *memory, Tagged object);

/* In UTF-16 units. Zero for anything but a string. */
uint32_t v8_string_length(const SeamMemory *memory, Tagged string);

/* Characters of a string that lie side by side. */
typedef struct V8Run {
    uintptr_t address;
    uint32_t count; /* zero past the string's end, or if it cannot be read */
    uint32_t width; /* 1 for Latin-1, 2 for UTF-16 */
} V8Run;

V8Run v8_string_run(const SeamMemory *memory, Tagged string, uint32_t from);

/* Copies as much of a string as fits, in UTF-8 and with a terminator. */
void v8_string_copy(const SeamMemory *memory, Tagged string, char *to, size_t capacity);
