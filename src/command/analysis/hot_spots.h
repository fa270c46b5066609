/* Costs within the listed functions: by line, by bytecode or by machine instruction. */
#pragma once

#include "analysis/selection.h"

typedef enum Level { LEVEL_SOURCE, LEVEL_BYTECODE, LEVEL_ASM, LEVEL_COUNT } Level;

typedef struct SpotKey {
    FunctionId function;
    uint32_t whole;    /* what the position is in: a file, nothing, or a code */
    uint32_t position; /* a line, or an offset plus one; zero if that is unknown */
} SpotKey;

typedef struct Spot {
    SpotKey key;
    StringId file;
    uint32_t line;
    StackId last_stack; /* recursion and inlining can bring it onto one stack many times */
    StackId last_self;
    Cost self;
    int64_t total;
} Spot;

typedef ARRAY(Spot) Spots;

/*
 * Sorted by key. A function's machine code is its own, that which it is inlined into, and the
 * traces and stubs that fold into it. The caller frees the array.
 */
Spots spots_compute(const Selection *selection, Level level);

/* A stack whose cost is part of a spot's self cost. */
typedef struct SpotHit {
    SpotKey key;
    StackId stack;
} SpotHit;

typedef ARRAY(SpotHit) SpotHits;

/* Like spots_compute, and it adds to `hits`, in the order of the stacks. */
Spots spots_trace(const Selection *selection, Level level, SpotHits *hits);

/* The order of keys, and of spots. */
ArrayComparison spot_compare;
