#include "diff/comparison.h"

#include <math.h>

#include "base/memory.h"

#define FALSE_FINDINGS 0.05

/* A cost with fewer samples in all cannot change for certain, and so is no test to allow for. */
enum { FEWEST_SAMPLES = 10 };

typedef ARRAY(double) Chances;

Change comparison_change(const Comparison *comparison, const Cost *costs) {
    return change_between(costs, comparison->weights, comparison->base_count,
                          comparison->run_count);
}

static void weigh_runs(Comparison *comparison, bool by_shares) {
    const bool is_drift_unknown =
        comparison->run_count == 2 && unit_is_time(comparison->runs->unit);
    double base_total = 0;
    for (size_t run = 0; run < comparison->base_count; run++) {
        base_total += (double)comparison->runs[run].total.value / (double)comparison->base_count;
    }
    for (size_t run = 0; run < comparison->run_count; run++) {
        const Selection *selection = &comparison->runs[run];
        const Cost *all = &selection->unfiltered;
        const double total = (double)selection->total.value;
        comparison->weights[run] =
            (RunWeight){.scale = by_shares && total > 0 ? base_total / total : 1,
                        .sample = all->value ? all->squares / (double)all->value : 0,
                        .drift = is_drift_unknown ? ASSUMED_DRIFT : 0};
    }
}

static void compare_wholes(Comparison *comparison, Cost *costs) {
    for (uint32_t layer = 0; layer <= LAYER_COUNT; layer++) {
        for (size_t run = 0; run < comparison->run_count; run++) {
            const Selection *selection = &comparison->runs[run];
            costs[run] = layer < LAYER_COUNT ? selection->layers[layer] : selection->total;
        }
        *(layer < LAYER_COUNT ? &comparison->layers[layer] : &comparison->whole) =
            comparison_change(comparison, costs);
    }
}

/* `found` has the function's cost in each run, or NULL. `costs` has room for three a run. */
static void compare_function(Comparison *comparison, const FunctionCost *const *found,
                             Cost *costs) {
    const size_t count = comparison->run_count;
    FunctionChange row = {0};
    bool is_listed = false;
    bool is_counted[2] = {false, false};
    bool is_filtered = false;
    for (size_t run = 0; run < count; run++) {
        const Selection *selection = &comparison->parts[run];
        const FunctionCost *cost = found[run] ? found[run] : &(FunctionCost){0};
        const bool is_new = run >= comparison->base_count;
        costs[run] = cost->self;
        costs[count + run] = cost->total;
        costs[2 * count + run] = (Cost){.value = cost->count.calls};
        is_filtered |= selection->is_listed != NULL;
        is_counted[is_new] |= cost->count.calls > 0;
        if (found[run]) {
            row.run = selection;
            row.function = cost->function;
            row.base_line =
                is_new ? row.base_line : selection->profile->functions.items[cost->function].line;
            *(is_new ? &row.is_in_new : &row.is_in_base) = true;
            is_listed |= selection->is_listed && selection->is_listed[cost->function];
        }
    }
    if (row.run && (is_listed || !is_filtered)) {
        /* Calls that were not counted are unknown, and not none. */
        row.has_calls = (is_counted[0] || (!row.is_in_base && comparison->counts_calls[0])) &&
                        (is_counted[1] || (!row.is_in_new && comparison->counts_calls[1])) &&
                        (is_counted[0] || is_counted[1]);
        row.self = comparison_change(comparison, costs);
        row.total = comparison_change(comparison, costs + count);
        row.calls = change_between(costs + 2 * count, NULL, comparison->base_count, count);
        ARRAY_PUSH(&comparison->functions, row);
    }
}

static void compare_functions(Comparison *comparison, Cost *costs) {
    const size_t count = comparison->run_count;
    Flat *flats = memory_allocate(count, sizeof *flats);
    const FunctionCost **found =
        memory_allocate((comparison->matching.count + 1) * count, sizeof(FunctionCost *));
    for (size_t run = 0; run < count; run++) {
        Selection unlisted = comparison->parts[run];
        unlisted.is_listed = NULL;
        flats[run] = flat_compute(&unlisted, SORT_SELF);
        ARRAY_EACH(cost, &flats[run]) {
            found[comparison->matching.numbers[run][cost->function] * count + run] = cost;
            comparison->counts_calls[run >= comparison->base_count] |= cost->count.calls > 0;
        }
    }
    for (uint32_t number = 1; number <= comparison->matching.count; number++) {
        compare_function(comparison, &found[number * count], costs);
    }
    for (size_t run = 0; run < count; run++) {
        ARRAY_FREE(&flats[run]);
    }
    free(found);
    free(flats);
}

static void add_chance(Chances *chances, const Change *change) {
    const int64_t samples = change->before.samples + change->after.samples;
    if (samples == 0 ? change->before.mean + change->after.mean > 0 : samples >= FEWEST_SAMPLES) {
        ARRAY_PUSH(chances, change_chance(change));
    }
}

static int compare_chances(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* Benjamini and Hochberg's procedure. */
static Tolerance find_tolerance(const Comparison *comparison) {
    Chances chances = {0};
    ARRAY_EACH(function, &comparison->functions) {
        add_chance(&chances, &function->self);
        if (function->total.before.mean != function->self.before.mean ||
            function->total.after.mean != function->self.after.mean) {
            add_chance(&chances, &function->total);
        }
    }
    ARRAY_SORT(&chances, compare_chances, NULL);
    const double step = FALSE_FINDINGS / fmax((double)chances.count, 1);
    size_t real = chances.count;
    while (real > 1 && chances.items[real - 1] > step * (double)real) {
        real--;
    }
    ARRAY_FREE(&chances);
    return tolerance_of(step * fmax((double)real, 1), comparison->run_count);
}

static void group_runs(Comparison *comparison) {
    const size_t count = comparison->run_count;
    comparison->parts = comparison->runs;
    if (comparison->grouping == GROUPING_FUNCTIONS) {
        return;
    }
    comparison->parts = comparison->grouped_runs = memory_allocate(count, sizeof(Selection));
    comparison->grouped = memory_allocate(count, sizeof(Profile));
    for (size_t run = 0; run < count; run++) {
        grouping_apply(comparison->grouping, &comparison->runs[run], &comparison->grouped[run],
                       &comparison->grouped_runs[run]);
    }
}

void comparison_init(Comparison *comparison, const Selection *runs, size_t base_count,
                     size_t run_count, bool by_shares, Grouping grouping) {
    *comparison = (Comparison){.runs = runs,
                               .grouping = grouping,
                               .base_count = base_count,
                               .run_count = run_count,
                               .weights = memory_allocate(run_count, sizeof(RunWeight)),
                               .whole_tolerance = tolerance_of(FALSE_FINDINGS, run_count)};
    group_runs(comparison);
    comparison->matching = matching_compute(comparison->parts, run_count);
    Cost *costs = memory_allocate(3 * run_count, sizeof *costs);
    weigh_runs(comparison, by_shares);
    compare_wholes(comparison, costs);
    compare_functions(comparison, costs);
    comparison->tolerance = find_tolerance(comparison);
    free(costs);
}

void comparison_free(Comparison *comparison) {
    matching_free(&comparison->matching);
    ARRAY_FREE(&comparison->functions);
    for (size_t run = 0; comparison->grouped && run < comparison->run_count; run++) {
        selection_free(&comparison->grouped_runs[run]);
        profile_free(&comparison->grouped[run]);
    }
    free(comparison->grouped);
    free(comparison->grouped_runs);
    free(comparison->weights);
}

const Change *function_change(const FunctionChange *function, SortKey key) {
    return key == SORT_CALLS   ? &function->calls
           : key == SORT_TOTAL ? &function->total
                               : &function->self;
}

typedef struct RowOrder {
    Tolerance tolerance;
    SortKey key;
} RowOrder;

static int compare_sizes(const Change *a, const Change *b) {
    return COMPARE(fabsl(change_amount(b)), fabsl(change_amount(a)));
}

static int compare_rows(const void *left, const void *right, void *context) {
    const RowOrder *sorting = context;
    const FunctionChange *a = left;
    const FunctionChange *b = right;
    const Change *first = function_change(a, sorting->key);
    const Change *second = function_change(b, sorting->key);
    int order = COMPARE(verdict_is_real(change_verdict(second, sorting->tolerance)),
                        verdict_is_real(change_verdict(first, sorting->tolerance)));
    order = order ? order : compare_sizes(first, second);
    order = order ? order : compare_sizes(&a->total, &b->total);
    return order ? order
                 : strcmp(selection_label(a->run, a->function)->unique,
                          selection_label(b->run, b->function)->unique);
}

void comparison_sort(Comparison *comparison, SortKey key) {
    ARRAY_SORT(&comparison->functions, compare_rows, (&(RowOrder){comparison->tolerance, key}));
}

/*
 * The share is of both sides, since one of either would pick the functions that noise has favoured.
 */
static bool is_gated(const Comparison *comparison, const FunctionChange *function,
                     const Change *change) {
    const Change *whole = &comparison->whole;
    return function->is_in_base && function->is_in_new &&
           change->before.mean + change->after.mean >=
               GATE_SMALLEST_SHARE * (whole->before.mean + whole->after.mean);
}

/* A chain of callers that all have one cost is one test. */
static uint32_t count_tests(const Comparison *comparison) {
    Interner costs = {0};
    ARRAY_EACH(function, &comparison->functions) {
        for (SortKey key = SORT_SELF; key <= SORT_TOTAL; key++) {
            const Change *change = function_change(function, key);
            const double means[] = {(double)change->before.mean, (double)change->after.mean};
            if (is_gated(comparison, function, change)) {
                interner_add(&costs, means, sizeof means);
            }
        }
    }
    const uint32_t count = interner_count(&costs);
    interner_free(&costs);
    return count;
}

/* The whole gets half of the chance of a false alarm, and the functions share the other half. */
Gate comparison_gate(Comparison *comparison, double threshold) {
    const double ratio = 1 + threshold;
    Gate gate = {.threshold = threshold};
    const double chance = GATE_FALSE_ALARMS / 2 / fmax(count_tests(comparison), 1);
    gate.trips = gate.trips_on_whole =
        change_chance_above(&comparison->whole, ratio) < GATE_FALSE_ALARMS / 2;
    ARRAY_EACH(function, &comparison->functions) {
        function->trips_on_self = is_gated(comparison, function, &function->self) &&
                                  change_chance_above(&function->self, ratio) < chance;
        function->trips_on_total = is_gated(comparison, function, &function->total) &&
                                   change_chance_above(&function->total, ratio) < chance;
        gate.trips |= function->trips_on_self || function->trips_on_total;
    }
    return gate;
}
