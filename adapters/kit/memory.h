/* Reading a VM's memory. All that is in this folder is safe in a signal handler. */
#pragma once

#include <seam/runtime.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Reads `*object` from an address, or from an index of the array at an address. */
#define READ(memory, address, object) \
    (memory)->read(memory, (uintptr_t)(address), object, sizeof *(object))
#define READ_AT(memory, array, index, object) \
    READ(memory, (array) + (size_t)(index) * sizeof *(object), object)

static inline bool read_own_memory(const SeamMemory *memory, uintptr_t address, void *to,
                                   size_t size) {
    (void)memory;
    return address && memcpy(to, (const void *)address, size);
}

/* Plain loads, for code that the VM has called, and so finds its objects whole. */
static const SeamMemory own_memory = {.read = read_own_memory};

/* A module's process, whether that is this one or not. */
static inline const SeamMemory *module_memory(const SeamModule *module) {
    return module->memory ? module->memory : &own_memory;
}

/* Spares the cost of a fault, where a word is plainly no pointer. */
static inline bool is_object_address(uintptr_t address) {
    enum { LOWEST = 1 << 16, ADDRESS_BITS = 56 };
    return address >= LOWEST && address % sizeof address == 0 && address >> ADDRESS_BITS == 0;
}

/* Zero if it cannot be read. */
static inline uintptr_t read_word(const SeamMemory *memory, uintptr_t address) {
    uintptr_t word = 0;
    return READ(memory, address, &word) ? word : 0;
}

/* Copies a string that ends in a zero byte. One that cannot be read is empty; a long one is cut. */
void read_string(const SeamMemory *memory, uintptr_t address, char *to, size_t capacity);

/* Folds a string of the adapter's own into a key for seam_remember. */
static inline uint64_t key_add_string(uint64_t key, const char *string) {
    enum { ODD_FACTOR = 131 };
    for (; *string; string++) {
        key = key * ODD_FACTOR + (uint8_t)*string;
    }
    return seam_key_add(key, 1);
}

/* Folds in what tells a function from its like in another file of the same relative path. */
static inline uint64_t key_add_object(uint64_t key, const SeamFunctionInfo *info) {
    return seam_file_is_ambiguous(info->file) ? seam_key_add(key, info->object) : key;
}

/* Some bytes in the VM's memory. */
typedef struct Text {
    uintptr_t start;
    size_t length;
} Text;

/* Copies as much as fits, with a zero byte after it. Returns the whole length, or zero. */
static inline size_t text_copy(const SeamMemory *memory, Text text, char *to, size_t capacity) {
    const size_t copied = text.length < capacity ? text.length : capacity - 1;
    const bool was_read = copied > 0 && memory->read(memory, text.start, to, copied);
    to[was_read ? copied : 0] = '\0';
    return was_read ? text.length : 0;
}

/* Folds the bytes into a key for seam_remember. */
static inline uint64_t text_key(const SeamMemory *memory, uint64_t key, Text text) {
    while (text.length > 0) {
        uint64_t words[8] = {0};
        const size_t piece = text.length < sizeof words ? text.length : sizeof words;
        if (!memory->read(memory, text.start, words, piece)) {
            break;
        }
        for (size_t i = 0; i * sizeof *words < piece; i++) {
            key = seam_key_add(key, words[i]);
        }
        text = (Text){text.start + piece, text.length - piece};
    }
    return key;
}
