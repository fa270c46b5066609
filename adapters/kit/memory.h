/* Reading a VM's memory. The kit is safe in a signal handler, but for patterns.h and `program`. */
#pragma once

#include <seam/runtime.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A list of strings that ends with NULL. */
#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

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

/* Finds that a linked list leads back into itself, by Brent's method. It starts as zero. */
typedef struct LoopCheck {
    uintptr_t landmark;
    size_t count;
} LoopCheck;

/* Call it with each link in turn. A list that changes while it is read can have a loop. */
static inline bool is_looping(LoopCheck *check, uintptr_t link) {
    const bool is_back = check->count > 0 && link == check->landmark;
    check->landmark = check->count & (check->count - 1) ? check->landmark : link;
    check->count++;
    return is_back;
}

/* Zero if it cannot be read. */
static inline uintptr_t read_word(const SeamMemory *memory, uintptr_t address) {
    uintptr_t word = 0;
    return READ(memory, address, &word) ? word : 0;
}

/* The word at an offset in an object. Zero if `object` is no pointer, or it cannot be read. */
static inline uintptr_t read_member(const SeamMemory *memory, uintptr_t object, size_t offset) {
    return is_object_address(object) ? read_word(memory, object + offset) : 0;
}

/* Copies a string that ends in a zero byte. One that cannot be read is empty; a long one is cut. */
void read_string(const SeamMemory *memory, uintptr_t address, char *to, size_t capacity);

/* Some bytes in the VM's memory. */
typedef struct Text {
    uintptr_t start;
    size_t length;
} Text;

static inline bool text_has(Text text, uintptr_t address) {
    return address - text.start < text.length;
}

/* Copies as much as fits, with a zero byte after it. Returns the whole length, or zero. */
static inline size_t text_copy(const SeamMemory *memory, Text text, char *to, size_t capacity) {
    const size_t copied = text.length < capacity ? text.length : capacity - 1;
    const bool was_read = copied > 0 && memory->read(memory, text.start, to, copied);
    to[was_read ? copied : 0] = '\0';
    return was_read ? text.length : 0;
}

/* The address of the walked thread's thread-local variables, or zero if that is unknown. */
static inline uintptr_t walk_thread_pointer(const SeamWalk *walk) {
    return walk->thread ? walk->thread_pointer : (uintptr_t)__builtin_thread_pointer();
}
