/*
 * Reads V8's objects at any instruction, even while the collector moves them. Any value may be
 * garbage, so what cannot be read comes back as zero.
 */
#pragma once

#include "kit/byte_stream.h"
#include "process.h"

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

static inline bool node_is_integer(Tagged value) {
    return (uint32_t)value == 0;
}

static inline int32_t node_integer(Tagged value) {
    return (int32_t)(value >> 32);
}

/* A fault costs microseconds, so this spares most of those that garbage would cause. */
static inline bool node_may_be_object(Tagged value) {
    enum { ADDRESS_BITS = 47, FIRST_ADDRESS = 1 << 16 };
    return value % V8_WORD == V8_OBJECT_TAG && value >> ADDRESS_BITS == 0 && value > FIRST_ADDRESS;
}

static inline Tagged node_field(const Vm *vm, Tagged object, size_t offset) {
    return node_may_be_object(object) ? read_word(vm->memory, object - V8_OBJECT_TAG + offset) : 0;
}

static inline uint32_t node_length(const Vm *vm, Tagged array) {
    const Tagged length = node_field(vm, array, V8_ARRAY_LENGTH);
    return node_is_integer(length) && node_integer(length) > 0 ? node_integer(length) : 0;
}

/* A weak reference comes back as a strong one. */
static inline Tagged node_item(const Vm *vm, Tagged array, size_t index) {
    enum { WEAK_BIT = 2 };
    return node_field(vm, array, V8_ARRAY_ITEMS + index * V8_WORD) & ~(Tagged)WEAK_BIT;
}

/* The object's instance type, or V8_NO_TYPE. */
int node_type(const Vm *vm, Tagged object);

/* In UTF-16 units. Zero for anything but a string. */
uint32_t node_string_length(const Vm *vm, Tagged string);

/* Characters of a string that lie side by side. */
typedef struct V8Characters {
    uintptr_t address;
    uint32_t count; /* zero past the string's end, or if it cannot be read */
    uint32_t width; /* 1 for Latin-1, 2 for UTF-16 */
} V8Characters;

V8Characters node_string_characters(const Vm *vm, Tagged string, uint32_t from);

/* Copies as much of a string as fits, in UTF-8 and with a terminator. */
void node_string_copy(const Vm *vm, Tagged string, char *to, size_t capacity);

/* The bytes of an array of bytes. `header` is the offset of the first. */
static inline ByteStream node_bytes(const Vm *vm, Tagged array, size_t header) {
    return stream_of(vm->memory, (Text){array - V8_OBJECT_TAG + header, node_length(vm, array)});
}

enum { V8_DIGIT_BITS = 7 }; /* of the numbers in its tables */
