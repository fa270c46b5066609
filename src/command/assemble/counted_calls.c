/* Turns the call trees into datasets of calls, time and volume, and adds up the measures. */
#include "assemble/assembly.h"
#include "base/memory.h"

enum { TIME, CALLS, VOLUME, DATASET_COUNT };

typedef struct Counting {
    Assembly *assembly;
    Naming *naming;
    RawTreeNodes nodes; /* in the order of compare_nodes */
    MeasureLog measures;
    Profile *profile;
    double tick_length;
    Dataset datasets[DATASET_COUNT];
    int64_t totals[DATASET_COUNT];
    bool had_earlier[DATASET_COUNT]; /* so that an idle period has the metrics of the others */
    Interner missing;     /* from a ThreadFunction to its inclusive time that no stack shows */
    LocationId flat_root; /* (other paths) */
} Counting;

typedef struct ThreadFunction {
    ThreadId thread;
    FunctionId function;
} ThreadFunction;

/* What is worked out for each node. */
typedef struct Place {
    StackId stack;
    uint32_t depth;
    int64_t ticks_below; /* in the nearest timed nodes under it */
    int64_t ticks_cut;   /* in all the cuts under it */
    bool is_total;
} Place;

static int64_t nanoseconds(const Counting *counting, int64_t ticks) {
    const double time = (double)ticks * counting->tick_length;
    return time > 0 && time < (double)(INT64_MAX / 2) ? (int64_t)time : 0;
}

static int compare_nodes(const void *left, const void *right, void *context) {
    (void)context;
    const RawTreeNode *a = left;
    const RawTreeNode *b = right;
    return a->tree != b->tree ? COMPARE(a->tree, b->tree) : COMPARE(a->node.id, b->node.id);
}

/* Its index plus one, or zero. */
static size_t find_parent(const Counting *counting, const RawTreeNode *child) {
    const RawTreeNode wanted = {.tree = child->tree, .node.id = child->node.parent};
    const size_t count = ARRAY_COUNT_UP_TO(&counting->nodes, &wanted, compare_nodes);
    const bool is_found = child->node.parent < child->node.id && count > 0 &&
                          compare_nodes(&counting->nodes.items[count - 1], &wanted, NULL) == 0;
    return is_found ? count : 0;
}

static void add_entry(Counting *counting, int dataset, const RawTreeNode *raw, StackId stack,
                      int64_t value) {
    if (value > 0 && value <= INT64_MAX - counting->totals[dataset]) {
        counting->totals[dataset] += value;
        ARRAY_PUSH(&counting->datasets[dataset].entries,
                   (Entry){.value = value,
                           .thread = assembly_thread(counting->assembly, raw->thread)->id,
                           .stack = stack});
    }
}

static void add_measure(Counting *counting, const WireNode *node, FunctionId function,
                        bool is_nested) {
    static const SeamMeasureKind kinds[WIRE_NODE_KIND_COUNT] = {
        [WIRE_NODE_PHASE] = SEAM_MEASURE_PHASE, [WIRE_NODE_COUNTER] = SEAM_MEASURE_COUNTER,
        [WIRE_NODE_EVENT] = SEAM_MEASURE_EVENT, [WIRE_NODE_GAUGE] = SEAM_MEASURE_GAUGE,
        [WIRE_NODE_FACT] = SEAM_MEASURE_FACT,   [WIRE_NODE_TOTAL] = SEAM_MEASURE_PHASE};
    const bool is_phase = !wire_kind_is_measure(node->kind);
    const Function *row = &counting->profile->functions.items[function];
    const int64_t total = is_phase ? nanoseconds(counting, node->sums.ticks) : node->sums.volume;
    const Measure part = {.kind = kinds[node->kind],
                          .layer = row->layer,
                          .count = node->kind == WIRE_NODE_TOTAL ? 0 : node->sums.count,
                          .total = is_nested ? 0 : total,
                          .largest =
                              is_phase ? nanoseconds(counting, node->largest) : node->largest,
                          .last = node->last};
    if (node->sums.count > 0) {
        measure_log_add_sum(&counting->measures, &part,
                            profile_string(counting->profile, row->name), node->last_tick);
    }
}

static void name_moments(Counting *counting) {
    MeasureLog *log = &counting->measures;
    ARRAY_EACH(moment, &log->moments) {
        const WireMeasure *wire = &moment->wire;
        moment->thread = wire->thread ? assembly_thread(counting->assembly, wire->thread)->id : 0;
        if (wire->function) {
            const FunctionId id = naming_script(counting->naming, wire->function)->counted;
            measure_log_name(
                log, moment,
                profile_string(counting->profile, counting->profile->functions.items[id].name),
                wire->kind == SEAM_MEASURE_PHASE ? nanoseconds(counting, wire->value)
                                                 : wire->value);
        }
    }
}

static bool is_on_stack(const Profile *profile, StackId stack, FunctionId function) {
    while (stack && profile_leaf(profile, stack)->function != function) {
        stack = profile->stacks.items[stack].parent;
    }
    return stack != 0;
}

static Place place_node(Counting *counting, const WireNode *node, const Place *parent) {
    const FunctionId id = naming_script(counting->naming, node->function)->counted;
    if (!id || node->kind == WIRE_NODE_CUT) {
        return (Place){0};
    }
    if (node->kind >= WIRE_NODE_PHASE) {
        add_measure(counting, node, id,
                    node->kind == WIRE_NODE_PHASE &&
                        (parent->is_total || is_on_stack(counting->profile, parent->stack, id)));
    }
    if (wire_kind_is_measure(node->kind) || parent->depth >= PROFILE_MAX_DEPTH) {
        return (Place){0};
    }
    const Function *function = &counting->profile->functions.items[id];
    const Location location = {
        .function = id, .file = function->file, .line = function->line, .layer = function->layer};
    const Place place = {.stack = builder_push(counting->naming->builder, parent->stack, &location),
                         .depth = parent->depth + 1,
                         .is_total = node->kind == WIRE_NODE_TOTAL};
    if (place.is_total && !parent->is_total) {
        counting->flat_root = counting->profile->stacks.items[place.stack].location;
    }
    return place;
}

/* A damaged record may have any number in it. */
static void add_if_in_range(int64_t *sum, int64_t amount) {
    int64_t result = 0;
    *sum = __builtin_add_overflow(*sum, amount, &result) ? *sum : result;
}

/* For the function that ends `stack`, unless it is further out too and has the time from there. */
static void add_missing(Counting *counting, WireId thread, StackId stack, int64_t time) {
    const Profile *profile = counting->profile;
    const ThreadFunction key = {assembly_thread(counting->assembly, thread)->id,
                                profile_leaf(profile, stack)->function};
    if (time != 0 && !is_on_stack(profile, profile->stacks.items[stack].parent, key.function)) {
        add_if_in_range(interner_put(&counting->missing, &key, sizeof key), time);
    }
}

static void add_scope(Counting *counting, const RawTreeNode *raw, const Place *place,
                      Place *parent) {
    const bool is_timed = wire_node_is_timed(&raw->node);
    const int64_t ticks = is_timed ? raw->node.sums.ticks : place->ticks_below;
    /* At least a nanosecond: that a function has time here is what says that it was timed. */
    const int64_t self =
        is_timed && ticks > 0 ? nanoseconds(counting, ticks - place->ticks_below) | 1 : 0;
    add_if_in_range(&parent->ticks_below, ticks);
    add_if_in_range(&parent->ticks_cut, place->ticks_cut);
    counting->had_earlier[TIME] |= is_timed && raw->earlier.ticks > 0;
    counting->had_earlier[CALLS] |= raw->earlier.count > 0;
    counting->had_earlier[VOLUME] |= raw->earlier.volume > 0;
    add_entry(counting, TIME, raw, place->stack, self);
    add_entry(counting, CALLS, raw, place->stack, raw->node.sums.count);
    add_entry(counting, VOLUME, raw, place->stack, raw->node.sums.volume);
    add_missing(counting, raw->thread, place->stack, nanoseconds(counting, place->ticks_cut));
    if (parent->is_total) { /* the totals of both functions have this time, and so has the stack */
        add_missing(counting, raw->thread, place->stack, -self);
        add_missing(counting, raw->thread, parent->stack, -self);
    }
}

static void add_nodes(Counting *counting) {
    ARRAY_EACH(node, &counting->naming->capture->period.tree_nodes)
        ARRAY_PUSH(&counting->nodes, *node);
    Place *places = memory_allocate(counting->nodes.count + 1, sizeof *places);
    ARRAY_SORT(&counting->nodes, compare_nodes, NULL);
    for (size_t i = 0; i < counting->nodes.count; i++) {
        const RawTreeNode *raw = &counting->nodes.items[i];
        places[i + 1] = place_node(counting, &raw->node, &places[find_parent(counting, raw)]);
    }
    for (size_t i = counting->nodes.count; i-- > 0;) {
        const RawTreeNode *raw = &counting->nodes.items[i];
        const Place *place = &places[i + 1];
        const int64_t ticks = raw->node.sums.ticks;
        Place *parent = &places[find_parent(counting, raw)];
        if (raw->node.kind == WIRE_NODE_CUT) {
            add_if_in_range(&parent->ticks_below, ticks);
            add_if_in_range(&parent->ticks_cut, ticks);
        } else if (place->is_total) {
            add_missing(counting, raw->thread, place->stack, nanoseconds(counting, ticks));
        } else if (place->stack) {
            add_scope(counting, raw, place, parent);
        }
    }
    free(places);
    ARRAY_FREE(&counting->nodes);
}

static void add_edges(Counting *counting) {
    INTERNER_EACH(id, &counting->missing) {
        const ThreadFunction *key = interner_key(&counting->missing, id);
        const int64_t time = *(const int64_t *)interner_value(&counting->missing, id);
        if (time > 0 && counting->flat_root && counting->totals[TIME] > 0) {
            ARRAY_PUSH(&counting->datasets[TIME].edges, (Edge){.value = time,
                                                               .thread = key->thread,
                                                               .site = counting->flat_root,
                                                               .callee = key->function});
        }
    }
    interner_free(&counting->missing);
}

void assembly_add_counted_calls(Assembly *assembly) {
    Naming *naming = &assembly->naming;
    static const char *const names[DATASET_COUNT][2] = {
        {"time", "nanoseconds"}, {"calls", "count"}, {"volume", "count"}};
    Profile *profile = naming->builder->profile;
    Counting counting = {.assembly = assembly,
                         .naming = naming,
                         .measures = measure_log_copy(&naming->capture->period.measures),
                         .profile = profile,
                         .tick_length = assembly->options->tick_length,
                         .missing = INTERNER_OF(int64_t)};
    add_nodes(&counting);
    add_edges(&counting);
    name_moments(&counting);
    measure_log_write(&counting.measures, assembly->options->start, profile);
    measure_log_free(&counting.measures);
    for (int i = 0; i < DATASET_COUNT; i++) {
        if (counting.datasets[i].entries.count == 0 && !counting.had_earlier[i]) {
            continue;
        }
        counting.datasets[i].metric = profile_add_string(profile, names[i][0]);
        counting.datasets[i].unit = profile_add_string(profile, names[i][1]);
        ARRAY_PUSH(&profile->datasets, counting.datasets[i]);
    }
    profile->recording.counted_probe_cost =
        nanoseconds(&counting, naming->capture->period.counted_cost);
    profile->recording.timed_probe_cost =
        nanoseconds(&counting, naming->capture->period.timed_cost);
}
