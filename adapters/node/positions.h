/* V8's tables from machine code to bytecode, and from either to the source. */
#pragma once

#include "heap.h"

/* Before a function's first bytecode. */
enum { V8_ENTRY_OFFSET = -1 };

typedef struct V8Position {
    int32_t character; /* in the script; negative if it is not known */
    int32_t inlining;  /* an index of the code's inlined calls; negative in its own function */
} V8Position;

V8Position node_position_unpack(uint64_t bits);

/* The position of an offset in bytecode or optimized code. `owner` is a key for that code. */
V8Position node_position_find(const Vm *vm, Tagged table, int32_t offset, uint64_t owner);

/* The bytecode that an offset in Sparkplug's code was compiled from, or V8_ENTRY_OFFSET. */
int32_t node_baseline_offset(const Vm *vm, Tagged table, Tagged bytecode, uint32_t offset,
                             uint64_t owner);

enum { V8_BYTECODE_NAME_SIZE = 64 };

/* The name of the bytecode at an offset. Returns false if the build hides its names. */
bool node_bytecode_name(const Vm *vm, Tagged bytecode, uint32_t offset,
                        char name[V8_BYTECODE_NAME_SIZE]);
