/* Exact calls and volume, to show beside whatever metric has been selected. */
#pragma once

#include "model/profile.h"

typedef struct Count {
    int64_t calls;
    int64_t volume;
    bool is_known;
} Count;

/* The key of `edges` and `paths`. */
typedef struct CountedEdge {
    uint32_t outer; /* a function or a path */
    FunctionId function;
} CountedEdge;

/* The key of `sites`. */
typedef struct CountedSite {
    FunctionId caller;
    StringId file;
    uint32_t line;
    FunctionId callee;
} CountedSite;

/* Zeroed, it knows nothing. */
typedef struct Counts {
    Count *functions; /* by FunctionId */
    Interner edges;
    Interner sites; /* where the counted stacks have no lines, these are the callers' first */
    Interner paths;
    bool has_volume;
} Counts;

/* `threads` marks those to count, by ThreadId; NULL is all. */
void counts_init(Counts *counts, const Profile *profile, const bool *threads);
void counts_free(Counts *counts);

Count counts_of_function(const Counts *counts, FunctionId function);

/* The calls of `callee` whose nearest counted caller is `caller`. */
Count counts_of_edge(const Counts *counts, FunctionId caller, FunctionId callee);

/*
 * A path is a chain of counted functions, with direct recursion folded, and zero is the empty one.
 * This gives the path one function longer: the same if that one is not counted, and NO_PATH if no
 * call has gone that way.
 */
#define NO_PATH UINT32_MAX
uint32_t counts_extend_path(const Counts *counts, uint32_t path, FunctionId function);
Count counts_of_path(const Counts *counts, uint32_t path);
