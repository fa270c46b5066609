/*
 * Reads the code zone, where the JIT puts methods and inline caches one after another. A compaction
 * moves them with no event, so each walk reads what is there now.
 */
#pragma once

#include "process.h"

/* Each method and inline cache starts with this. A block that lies inside a method has the first
 * two words, of which the first is then `block`. */
typedef struct CogCodeHeader {
    union {
        uint64_t object_header;
        struct {
            uint16_t home_distance;
            uint16_t position; /* of its first bytecode */
            uint32_t padding;
        } block;
    };
    uint32_t argument_count : 8;
    uint32_t type_and_age : 4; /* the types' numbers differ between releases */
    uint32_t is_full_block : 1;
    uint32_t other_flags : 7;
    uint32_t stack_check : 12; /* where its frame is complete, or zero if it makes none */
    uint16_t size;
    uint16_t block_dispatch; /* the offset of the code that chooses a block, or zero */
    uintptr_t method;
    uintptr_t method_header;
    uintptr_t selector;
} CogCodeHeader;

/* A compiled method or block. */
typedef struct CogCode {
    uintptr_t start;
    uintptr_t home;       /* the method that it lies in, or `start` */
    CogCodeHeader header; /* of `home` */
    uint32_t block;       /* the position of its first bytecode, if it lies in a method */
    uint32_t stack_check;
} CogCode;

/* Returns false if no method or block starts there. */
bool cog_code_at(const CogVm *vm, uintptr_t start, CogCode *code);

/* Returns false for a trampoline, an inline cache, and the code that chooses a block. */
bool cog_code_around(const CogVm *vm, uintptr_t pc, CogCode *code);

/* The function, and the bytecode that the instruction at `pc` leads up to. `pc` may be zero. */
CogCall cog_code_call(const CogVm *vm, const CogCode *code, uintptr_t pc);

/* Gives Seam the code at `pc`, unless it has that already. */
void cog_code_load(const CogVm *vm, uintptr_t pc);
