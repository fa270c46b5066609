/* Reads Python's plain objects. */
#pragma once

#include "process.h"

enum { NAME_CAPACITY = 256 };

/* Zero if it cannot be read. Null pointers are common, and are spared the cost of a fault. */
static inline uintptr_t word_at(const Vm *vm, uintptr_t address) {
    return is_object_address(address) ? read_word(vm->memory, address) : 0;
}

/* `offset` is that of a build with the GIL. */
static inline uintptr_t field_of(const Vm *vm, uintptr_t object, size_t offset) {
    return word_at(vm, object + vm->python->layout.header_growth + offset);
}

/* From 3.14 on, the low bits of a frame's reference say whether it is counted. */
static inline uintptr_t untagged(uintptr_t reference) {
    return reference & ~(uintptr_t)3;
}

Text python_bytes_text(const Vm *vm, uintptr_t bytes);
uintptr_t python_tuple_item(const Vm *vm, uintptr_t tuple, size_t index);

/* A str's letters as they are stored, each `*width` bytes wide. */
Text python_str_text(const Vm *vm, uintptr_t string, size_t *width);

bool python_is_str(const Vm *vm, uintptr_t object);

/* `text` is ASCII, and shorter than NAME_CAPACITY. `object` may be of any type, or zero. */
bool python_str_equals(const Vm *vm, uintptr_t object, const char *text);

/* Copies as much as fits, as UTF-8, and leaves `to` empty on failure. */
void python_str_copy(const Vm *vm, uintptr_t string, char *to, size_t capacity);

typedef struct CodeSizes {
    uint32_t stack;
    uint32_t first_line;
    uint32_t variables;
} CodeSizes;

typedef struct CodeTexts {
    uintptr_t file;
    uintptr_t qualified_name; /* in 3.10, only its last part */
    uintptr_t locations;
} CodeTexts;

typedef struct Code {
    const Vm *vm;
    uintptr_t address;
    uintptr_t units;  /* where its bytecode starts */
    uintptr_t origin; /* what a frame has as its instruction when it is at the first */
    size_t unit_count;
    CodeSizes sizes;
    CodeTexts texts;
    uint64_t key; /* differs from that of other code that has been at its address */
} Code;
