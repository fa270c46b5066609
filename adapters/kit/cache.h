/* The cache of handles: what is dear to work out is worked out once, and then found by a key. */
#pragma once

#include "memory.h"

static inline uint64_t key_of_words(const uint64_t *words, size_t count) {
    uint64_t key = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        key = seam_key_add(key, words[i]);
    }
    return key;
}

/* A key of some integers. A VM reuses addresses, so give an object's contents beside its address.
 */
#define KEY(...) \
    key_of_words((const uint64_t[]){__VA_ARGS__}, COUNT(((const uint64_t[]){__VA_ARGS__})))

/* Folds a string of the adapter's own into a key. */
static inline uint64_t key_add_string(uint64_t key, const char *string) {
    enum { ODD_FACTOR = 131 };
    for (; *string; string++) {
        key = key * ODD_FACTOR + (uint8_t)*string;
    }
    return seam_key_add(key, 1);
}

/* Folds the bytes into a key. */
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

/*
 * The 32-bit value that is cached under `key`. If there is none, it evaluates `compute` and caches
 * that. Zero is never cached, so a failure is tried again.
 */
#define CACHED(key, compute)                             \
    __extension__({                                      \
        const uint64_t cached_key = (key);               \
        uint32_t cached_value = seam_recall(cached_key); \
        if (!cached_value) {                             \
            cached_value = (compute);                    \
            seam_remember(cached_key, cached_value);     \
        }                                                \
        cached_value;                                    \
    })

/*
 * As seam_function_define, but a function that is compiled or loaded again gets the handle that it
 * had. `key` has whatever else tells it from others, or is zero. It implies `is_cached`, so keep
 * the handle nowhere but in the cache.
 */
SeamFunction define_once(const SeamFunctionInfo *info, uint64_t key);

/* A frame that has only a title, such as "(regular expression)". `language` may be NULL. */
SeamFunction define_title(const char *title, const char *language);

/*
 * For a JIT that does not say where its code is: makes the page that has `pc` one stub, which folds
 * into the script frames that a walker gives it. Returns false if there is no room.
 */
bool define_code_page(uintptr_t pc, const char *name, const char *tier);

/* Whether the page that has `pc` is defined with that tier. The cache may have forgotten it. */
bool is_code_page(uintptr_t pc, const char *tier);

/* Short for seam_instruction_define. */
static inline bool define_instruction_at(SeamFunction function, SeamPosition position,
                                         const char *opcode, const char *operands) {
    return seam_instruction_define(&(SeamInstruction){.size = sizeof(SeamInstruction),
                                                      .function = function,
                                                      .offset = position.offset,
                                                      .line = position.line,
                                                      .opcode = opcode,
                                                      .operands = operands});
}

/* A part of a function's bytecode, as indexes from `first` up to `end`. */
typedef struct CodePart {
    uint32_t first;
    uint32_t end;
} CodePart;

/* Defines the instructions of a part. Returns false to be called again later. */
typedef bool PartLister(void *context, SeamFunction function, CodePart part);

/*
 * Has a function's bytecode listed once. If it has over `longest_whole` items it is most likely a
 * table of data, and only a sixteenth of that many are listed, around `index`.
 */
void list_once(SeamFunction function, uint32_t size, uint32_t longest_whole, uint32_t index,
               PartLister *list, void *context);
