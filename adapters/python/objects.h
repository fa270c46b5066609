/* The process's Python, and reading its plain objects. All of it is safe in a walker. */
#pragma once

#include "kit/memory.h"
#include "layouts.h"

/* Set once, before the walker is registered. */
typedef struct Python {
    Layout layout;
    uintptr_t start; /* of its program or library */
    uintptr_t end;
    uintptr_t runtime;
    uintptr_t code_type;
    uintptr_t builtin_type;
    uintptr_t method_type; /* of a builtin that is told its class */
    uintptr_t descriptor_type;
    uintptr_t type_type;
    uintptr_t condition_waits[2]; /* libc's two */
    uintptr_t profile_function;   /* ours, if each thread should have it */
    uint32_t unhooked_samples;    /* that have found none, since an interpreter last started */
    uintptr_t stack_effects;      /* see instructions_tabulate_effects; zero from outside */
    uintptr_t self_offset; /* from the thread pointer to pthread_self's result: zero on x86-64 */
} Python;

extern Python python;

enum { NAME_CAPACITY = 256 };

static inline bool python_has(uintptr_t address) {
    return address - python.start < python.end - python.start;
}

/* Zero if it cannot be read. Null pointers are common, and are spared the cost of a fault. */
static inline uintptr_t word_at(const SeamMemory *memory, uintptr_t address) {
    return is_object_address(address) ? read_word(memory, address) : 0;
}

/* From 3.14 on, the low bit of a frame's reference says whether it is counted. */
static inline uintptr_t untagged(uintptr_t reference) {
    return reference & ~(uintptr_t)1;
}

Text bytes_text(const SeamMemory *memory, uintptr_t bytes);
uintptr_t tuple_item(const SeamMemory *memory, uintptr_t tuple, size_t index);

/* A str's letters as they are stored, each `*width` bytes wide. */
Text str_text(const SeamMemory *memory, uintptr_t string, size_t *width);

/* Copies as much as fits, as UTF-8, and leaves `to` empty on failure. */
void str_copy(const SeamMemory *memory, uintptr_t string, char *to, size_t capacity);

/* Gives a text's bytes one by one, with few reads. Set the first two fields. */
typedef struct Stream {
    const SeamMemory *memory;
    Text rest;
    size_t next;
    size_t count;
    uint8_t bytes[128];
} Stream;

/* False at the end, or where the text cannot be read. */
bool stream_next(Stream *stream, uint8_t *byte);
