/* The part of a profile that a command looks at. Every analysis starts from one. */
#pragma once

#include "analysis/counts.h"
#include "analysis/graph.h"
#include "analysis/labels.h"

typedef struct Cost {
    int64_t value;
    int64_t samples;
    double squares; /* of the samples' values, for the margin of error */
} Cost;

static inline void cost_add(Cost *sum, const Cost *cost) {
    sum->value += cost->value;
    sum->samples += cost->samples;
    sum->squares += cost->squares;
}

static inline void cost_subtract(Cost *sum, const Cost *cost) {
    sum->value -= cost->value;
    sum->samples -= cost->samples;
    sum->squares = sum->squares > cost->squares ? sum->squares - cost->squares : 0;
}

/* Half the width of the 95% confidence interval of `part`'s share of `whole`, from 0 to 1. */
double cost_margin(const Cost *part, const Cost *whole);

/*
 * Zero or NULL selects everything. A pattern is the name of a function or thread if there is one by
 * that name, and otherwise a POSIX extended regular expression.
 */
typedef struct Filter {
    const char *metric;
    const char *focus;    /* keeps the samples with such a function on the stack */
    const char *exclude;  /* drops them */
    const char *function; /* keeps all samples, and marks the functions to list */
    const char *file;     /* these two act as `function` does */
    const char *package;
    const char *thread; /* a pattern, or an id */
    const char *mine;   /* the user's files, in place of the guess */
    unsigned layers;    /* a bit for each that a sample may be in */
    int64_t from;
    int64_t to;
    bool keeps_listed;    /* drops the samples that have no listed function on the stack */
    bool with_internal;   /* shows the VM's own frames */
    bool without_inlined; /* folds inlined native functions into their callers */
    Adapters adapters;    /* whose conventions tell packages apart */
} Filter;

/* Whether it asks what a graph cannot answer without estimated stacks. */
static inline bool filter_needs_stacks(const Filter *filter) {
    return filter->focus || filter->exclude || filter->layers || filter->keeps_listed;
}

/* Whether it means the same for every metric, as a stretch of time or a focus does not. */
static inline bool filter_spans_metrics(const Filter *filter) {
    return !filter_needs_stacks(filter) && !filter->from && !filter->to;
}

static inline bool filter_is_empty(const Filter *filter) {
    return filter_spans_metrics(filter) && !filter->metric && !filter->function && !filter->file &&
           !filter->package && !filter->thread;
}

typedef struct Selection {
    const Profile *profile;
    const Dataset *dataset;
    const char *metric;
    const char *unit;
    bool counts_samples; /* the values are the entries' numbers of samples */
    Packages packages;
    Labels labels;
    bool *is_shown;  /* by FunctionId: it is not only among the frames that fold away */
    bool *is_listed; /* likewise; NULL if all are */
    Counts counts;   /* unknown under a filter that counts cannot follow */
    /* The filter. The last three are by StackId, StackId and ThreadId, or NULL. */
    Filter filter;
    bool *is_kept;
    bool *is_dropped;
    bool *has_thread;
    Cost total;
    Cost unfiltered;
    Cost layers[LAYER_COUNT];
    Cost *stacks;  /* by StackId */
    Cost *threads; /* by ThreadId */
    /* Exact totals and calls. It has nodes only if the dataset has edges that the filter keeps. */
    Graph graph;
} Selection;

/* Call selection_free whether or not this works. */
bool selection_init(Selection *selection, const Profile *profile, const Filter *filter,
                    Error *error);
void selection_free(Selection *selection);

/* The same selection of another metric, if the profile has it. It borrows from `selection`. */
bool selection_derive(const Selection *selection, const char *metric, Selection *derived);

/* The same selection of fewer threads. `threads` is by ThreadId, and must outlast `derived`. */
void selection_derive_threads(const Selection *selection, bool *threads, Selection *derived);

void selection_free_derived(Selection *derived);

static inline const CodeUnit *selection_unit(const Selection *selection, FunctionId function) {
    return packages_unit(&selection->packages, function);
}

static inline bool selection_lists(const Selection *selection, FunctionId function) {
    return !selection->is_listed || selection->is_listed[function];
}

static inline const Label *selection_label(const Selection *selection, FunctionId function) {
    return &selection->labels.functions[function];
}

/* Whether the filter keeps an entry of the selection's dataset. */
bool selection_keeps(const Selection *selection, const Entry *entry);

/* What such an entry adds to the selection: nothing, if the filter drops it. */
int64_t selection_value(const Selection *selection, const Entry *entry);

/*
 * By FunctionId: cost that belongs in a function's total, but is on stacks that lack the function
 * because their paths were cut. It is zero under a filter of stacks. The caller frees the array.
 */
int64_t *selection_cut_costs(const Selection *selection);

/* Whether a stack's innermost frame would fold into its caller, were the VM's not asked for. */
bool selection_folds_leaf(const Selection *selection, StackId stack);

/* Whether a stack's innermost frame is shown, rather than folded into its caller. */
bool selection_shows_leaf(const Selection *selection, StackId stack);

/* Whether the stacks are an estimate, which any output that shows them must say. */
static inline bool selection_is_estimate(const Selection *selection) {
    return selection->dataset->shape == SHAPE_ESTIMATED;
}

/* One selected stack, as it is shown. */
typedef struct Path {
    StackId stack;
    Cost cost;
    SeamLayer layer;
    size_t shared;               /* how many of the outer frames the last path had too */
    ARRAY(Location) frames;      /* outermost first; at least one */
    ARRAY(LocationId) locations; /* the same frames */
    ARRAY(StackId) stacks;       /* the stack that each ends */
    ARRAY(StackId) order;        /* the stacks still to come, the next one last */
} Path;

/* Steps a zeroed Path through the selection, depth first. Run it to the end, which frees it. */
bool selection_next(const Selection *selection, Path *path);

#define SELECTION_EACH(path, selection) for (Path path = {0}; selection_next(selection, &(path));)
