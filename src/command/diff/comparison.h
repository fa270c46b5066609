/* What changed between the runs of a base and those of a new version. */
#pragma once

#include "analysis/flat.h"
#include "diff/change.h"
#include "diff/grouping.h"
#include "diff/matching.h"

/*
 * Even on a quiet machine no two runs take the same time. Where one run a side cannot show by how
 * much, this is taken as the standard deviation.
 */
#define ASSUMED_DRIFT 0.03

typedef struct FunctionChange {
    const Selection *run; /* the last that has it */
    FunctionId function;  /* in that run */
    uint32_t base_line;   /* where it began in the base, if that is known */
    bool is_in_base;      /* it has a cost or calls there */
    bool is_in_new;
    bool has_calls;
    bool trips_on_self; /* these two are set by comparison_gate */
    bool trips_on_total;
    Change self;
    Change total;
    Change calls;
} FunctionChange;

typedef struct Comparison {
    const Selection *runs; /* the base's come first */
    /* What is compared function by function: `runs`, or else `grouped_runs`. */
    const Selection *parts;
    Grouping grouping;
    Selection *grouped_runs;
    Profile *grouped;
    size_t base_count;
    size_t run_count;
    RunWeight *weights; /* by run */
    Matching matching;
    bool counts_calls[2]; /* whether the base has any counted calls, and whether the new has */
    Change whole;
    Change layers[LAYER_COUNT];
    /* Those that any run lists, or all if none has such a filter. */
    ARRAY(FunctionChange) functions;
    Tolerance whole_tolerance; /* 95% confidence */
    /*
     * For any part of the whole. It is wider, so that of all the functions' changes that it calls
     * real, one in twenty at most is expected to be noise.
     */
    Tolerance tolerance;
} Comparison;

/*
 * The runs have one metric and outlast the comparison, and each side has one at least. `by_shares`
 * scales each run to the base's mean total. `grouping` may make its "functions" lines or packages.
 */
void comparison_init(Comparison *comparison, const Selection *runs, size_t base_count,
                     size_t run_count, bool by_shares, Grouping grouping);

void comparison_free(Comparison *comparison);

/* For any part of the profiles, such as a node of a call tree, given its cost in each run. */
Change comparison_change(const Comparison *comparison, const Cost *costs);

/* The change that SORT_SELF, SORT_TOTAL or SORT_CALLS goes by. */
const Change *function_change(const FunctionChange *function, SortKey key);

/* Real changes come first, and the larger before the smaller. */
void comparison_sort(Comparison *comparison, SortKey key);

/* A function is gated if it is on both sides, and has this share of the two together. */
#define GATE_SMALLEST_SHARE 0.03

/* The most chance that the gate trips although nothing has grown by more than its threshold. */
#define GATE_FALSE_ALARMS 0.01

typedef struct Gate {
    double threshold; /* as a fraction */
    bool trips;
    bool trips_on_whole;
} Gate;

Gate comparison_gate(Comparison *comparison, double threshold);
