/* Costs by function. A total counts each stack once, however often a function is on it. */
#pragma once

#include "analysis/selection.h"

typedef enum SortKey {
    SORT_SELF,
    SORT_TOTAL,
    SORT_NAME,
    SORT_FILE,
    SORT_CALLS,
    SORT_VOLUME
} SortKey;

typedef struct FunctionCost {
    FunctionId function;
    Cost self;
    Cost total;
    Count count;
    int64_t layers[LAYER_COUNT]; /* of `self` */
} FunctionCost;

typedef ARRAY(FunctionCost) Flat;

/* The listed functions that have any cost or calls. The caller frees the array. */
Flat flat_compute(const Selection *selection, SortKey key);

typedef struct TopFunctions {
    Flat functions;
    size_t count; /* these two are of all the functions */
    Cost self;
} TopFunctions;

/* Likewise, but it keeps only the first `limit`, unless that is zero. */
TopFunctions flat_compute_top(const Selection *selection, SortKey key, size_t limit);

/* Orders two functions by name or by file. It breaks ties for the other keys. */
int flat_compare_functions(const Selection *selection, SortKey key, FunctionId left,
                           FunctionId right);

/* Orders two costs, the larger first. It gives zero for a name or a file. */
int flat_compare_costs(SortKey key, int64_t left_self, int64_t left_total, int64_t right_self,
                       int64_t right_total);

/* Likewise for counts. */
int flat_compare_counts(SortKey key, const Count *left, const Count *right);

/* What ARRAY_SORT passes to a comparison that uses these. */
typedef struct Ordering {
    const Selection *selection;
    SortKey key;
} Ordering;
