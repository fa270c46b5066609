/* Costs by source line and by bytecode instruction. */
#pragma once

#include "analysis/flat.h"

typedef struct LineKey {
    FunctionId function;
    StringId file;
    uint32_t line;
} LineKey;

typedef struct CallKey {
    LineKey caller;
    FunctionId callee;
} CallKey;

/*
 * `own` is what the line's author can act on: its self cost, and that of the builtins, libraries
 * and collections under it that have no source in the profile.
 */
typedef struct LineCost {
    LineKey key;
    int64_t self;
    int64_t total;
    Cost own;
    FunctionId callee; /* the one of those that took most */
    int64_t callee_value;
} LineCost;

typedef ARRAY(LineCost) Lines;

/* The lines of the listed functions. SORT_SELF goes by `own`. The caller frees the array. */
Lines lines_compute(const Selection *selection, SortKey key);

typedef struct TopLines {
    Lines lines;
    size_t count; /* these two are of all the lines */
    int64_t own;
} TopLines;

/* Likewise, but it keeps only the first `limit`, unless that is zero. */
TopLines lines_compute_top(const Selection *selection, SortKey key, size_t limit);

/* The cost of a frame's line, in an interner of them. */
LineCost *lines_put(Interner *lines, const Location *frame);

typedef struct BytecodeCost {
    FunctionId function;
    uint32_t offset;
    int64_t self;
} BytecodeCost;

typedef ARRAY(BytecodeCost) Bytecodes;

/* By function and offset. The caller frees the array. */
Bytecodes bytecodes_compute(const Selection *selection);

/* The instruction of a function's listing that starts at an offset, or NULL. */
const Instruction *instructions_find(const Profile *profile, FunctionId function, uint32_t offset);
