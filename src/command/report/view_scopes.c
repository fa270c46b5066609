/* What the program itself has counted: scopes, with their times and volumes. */
#include <math.h>

#include "base/memory.h"
#include "report/views.h"

enum { COUNT, TIME, CLOCK, AVERAGE, AVERAGE_SHARE, SHARE, SELF, VOLUME, THROUGHPUT, FUNCTION };

static const TableColumn columns[] = {
    {"count", "count", COLUMN_COUNT, 0},
    {"time", "time", COLUMN_AMOUNT, 0},
    {"clock", "", COLUMN_WORD, 0},
    {"average", "average", COLUMN_AMOUNT, 4},
    {"average_percent", "each", COLUMN_FINE_SHARE, 3},
    {"total_percent", "of run", COLUMN_SHARE, 0},
    {"self", "self", COLUMN_AMOUNT, 5},
    {"volume", "volume", COLUMN_COUNT, 1},
    {"throughput", "a second", COLUMN_RATE, 2},
    FUNCTION_COLUMNS(6),
};

typedef struct Scope {
    FunctionId function;
    Count count;
    int64_t self;
    int64_t total;
    int64_t whole; /* what its share is of: the run's elapsed time, or all that was sampled */
    bool is_sampled;
} Scope;

/* Gives each scope that has no time yet the one of this metric. */
static void add_times(const Selection *selection, const char *metric, Scope *scopes) {
    Selection other;
    if (!selection_derive(selection, metric, &other)) {
        return;
    }
    Flat flat = flat_compute(&other, SORT_SELF);
    const bool is_sampled = other.unfiltered.samples > 0;
    const int64_t whole = is_sampled ? other.total.value : selection->profile->recording.duration;
    ARRAY_EACH(cost, &flat) {
        Scope *scope = &scopes[cost->function];
        if (scope->total == 0 && (is_sampled || cost->self.value > 0)) {
            *scope = (Scope){.self = cost->self.value,
                             .total = cost->total.value,
                             .whole = whole,
                             .is_sampled = is_sampled};
        }
    }
    ARRAY_FREE(&flat);
    selection_free_derived(&other);
}

static int compare_scopes(const void *left, const void *right, void *context) {
    const Ordering *ordering = context;
    const Scope *a = left;
    const Scope *b = right;
    int order = flat_compare_counts(ordering->key, &a->count, &b->count);
    order = order ? order : flat_compare_costs(ordering->key, a->self, a->total, b->self, b->total);
    return order ? order
                 : flat_compare_functions(ordering->selection, ordering->key, a->function,
                                          b->function);
}

static Cell *add_scope(Table *table, const Scope *scope) {
    Cell *cells = table_add_row(table);
    cells[COUNT] = scope->count.calls > 0 ? cell_number(scope->count.calls) : (Cell){0};
    if (scope->count.volume > 0) {
        cells[VOLUME] = cell_number(scope->count.volume);
        cells[THROUGHPUT] = cell_rate(scope->count.volume, scope->total);
    }
    if (scope->total == 0) {
        return cells;
    }
    cells[TIME] = cell_number(scope->total);
    cells[CLOCK] = cell_styled(scope->is_sampled ? "sampled" : NULL, STYLE_FAINT);
    cells[SHARE] = cell_fraction(fraction_of(scope->total, scope->whole));
    if (scope->count.calls > 0) {
        cells[AVERAGE] = cell_number(scope->total / scope->count.calls);
        cells[AVERAGE_SHARE] = cell_fraction(cells[SHARE].fraction / (double)scope->count.calls);
    }
    if (scope->function && !scope->is_sampled) {
        cells[SELF] = cell_number(scope->self);
    }
    return cells;
}

static const char *describe_probes(Table *table, const Recording *recording, double counted_calls,
                                   double timed_calls) {
    const double cost = (counted_calls * (double)recording->counted_probe_cost +
                         timed_calls * (double)recording->timed_probe_cost) /
                        1000;
    return interner_format(
        &table->strings,
        "A timed probe costs %.1f ns and a counted one %.1f ns: at most about "
        "%s of this run, which the times include.%s",
        (double)recording->timed_probe_cost / 1000, (double)recording->counted_probe_cost / 1000,
        number_time((int64_t)fmin(cost, (double)(INT64_MAX / 2))).text,
        counted_calls > 0 ? " A sampled scope's share is of all the sampled time." : "");
}

Table view_scopes(const Selection *selection, const ViewOptions *options) {
    const Profile *profile = selection->profile;
    const int64_t duration = profile->recording.duration;
    Table table = TABLE_OF("nanoseconds", columns);
    ARRAY(Scope) scopes = {.items = memory_allocate(profile->functions.count, sizeof(Scope))};
    double calls[2] = {0}; /* counted, and timed */
    add_times(selection, "time", scopes.items);
    add_times(selection, strcmp(selection->metric, "wall") == 0 ? "wall" : "cpu", scopes.items);
    if (profile->recording.origin && unit_is_time(selection->unit)) {
        add_times(selection, selection->metric, scopes.items);
    }
    for (FunctionId id = 1; id < profile->functions.count; id++) {
        Scope scope = scopes.items[id];
        scope.function = id;
        scope.count = counts_of_function(&selection->counts, id);
        calls[scope.total > 0 && !scope.is_sampled] += (double)scope.count.calls;
        const bool is_scope = scope.count.is_known || (scope.total > 0 && !scope.is_sampled);
        const bool has_figures = scope.count.calls > 0 || scope.count.volume > 0 || scope.total > 0;
        if (is_scope && has_figures && selection_lists(selection, id)) {
            scopes.items[scopes.count++] = scope;
        }
    }
    ARRAY_SORT(&scopes, compare_scopes, (&(Ordering){selection, options->sort}));
    const size_t shown = view_limit(options, scopes.count);
    for (size_t i = 0; i < shown; i++) {
        cells_for_function(&add_scope(&table, &scopes.items[i])[FUNCTION], selection,
                           scopes.items[i].function);
    }
    if (shown < scopes.count) {
        cells_for_rest(&table_add_row(&table)[FUNCTION], &table, scopes.count - shown, "scope");
    }
    if (scopes.count > 0) {
        Cell *cells =
            add_scope(&table, &(Scope){.count.calls = 1, .total = duration, .whole = duration});
        cells[FUNCTION + FUNCTION_KEY] = cells[FUNCTION + FUNCTION_SHOWN] =
            cell_styled("(whole run)", STYLE_STRONG);
    }
    table.footnote = scopes.count > 0
                         ? describe_probes(&table, &profile->recording, calls[0], calls[1])
                         : "No scopes here. They come from libseam or --calls, and only --thread "
                           "and --function can filter them.";
    table.footnote = scopes.count > 0 && profile->recording.origin ? NULL : table.footnote;
    ARRAY_FREE(&scopes);
    return table;
}
