/*
 * The edges that close cycles are dropped, and the others weighed anew so that what flows into a
 * function is what flows out. Then, from the roots down, each function's lines and calls are
 * shared among the stacks that lead to it.
 */
#include "analysis/estimate.h"

#include "analysis/graph.h"
#include "base/memory.h"
#include "model/builder.h"

/* How many more pieces than lines and edges there may be, in each of two ways of cutting. */
enum { SPARE_PIECES = 100000 };

/* A stack that calls a function, and the cost that it brings. */
typedef struct Context {
    StackId stack;
    uint32_t depth;
    int64_t value;
    int64_t unspent;
} Context;

/* What a function spends cost on: one of its lines, or a call from one. */
typedef struct Use {
    LocationId location;
    FunctionId callee;
    ThreadId thread;
    int64_t unspent;
} Use;

typedef struct Flow {
    int64_t value;
    EdgeSum incoming; /* the cost of the edges that have yet to take their part of `unclaimed` */
    int64_t unclaimed;
    ARRAY(Context) contexts;
    ARRAY(Use) uses;
} Flow;

typedef struct Estimate {
    Profile *profile;
    Dataset *dataset;
    Graph graph;
    Flow *flows; /* by FunctionId */
    ProfileBuilder builder;
    int64_t smallest_share;
    size_t spare_pieces;
} Estimate;

static bool is_kept(const Graph *graph, FunctionId caller, const Edge *edge) {
    return edge->value > 0 && graph->nodes[edge->callee].rank < graph->nodes[caller].rank;
}

static void sum_incoming(Estimate *estimate) {
    const Graph *graph = &estimate->graph;
    ARRAY_EACH(id, &graph->order) {
        const GraphNode *node = &graph->nodes[*id];
        estimate->flows[*id].incoming += node->total > node->incoming ? graph_uncalled(node) : 0;
    }
    ARRAY_EACH(edge, &graph->edges) {
        if (is_kept(graph, profile_caller(estimate->profile, edge), edge)) {
            estimate->flows[edge->callee].incoming += edge->value;
        }
    }
}

/* From the leaves up. What no edge claims of a function starts at a root. */
static void weigh_edges(Estimate *estimate) {
    const Graph *graph = &estimate->graph;
    EdgeSum sum = 0;
    ARRAY_EACH(id, &graph->order) {
        Flow *flow = &estimate->flows[*id];
        flow->value = graph->nodes[*id].self;
        for (size_t i = graph->nodes[*id].first_edge; i < graph->nodes[*id].end_edge; i++) {
            const Edge *edge = &graph->edges.items[i];
            Flow *callee = &estimate->flows[edge->callee];
            if (is_kept(graph, *id, edge)) {
                const int64_t part =
                    (int64_t)((EdgeSum)callee->unclaimed * edge->value / callee->incoming);
                callee->unclaimed -= part;
                callee->incoming -= edge->value;
                flow->value += part;
                ARRAY_PUSH(&flow->uses, (Use){edge->site, edge->callee, edge->thread, part});
            }
        }
        flow->unclaimed = flow->value;
        sum += flow->value;
    }
    estimate->smallest_share = (int64_t)(sum / SPARE_PIECES % INT64_MAX) + 1;
}

static void spend(Estimate *estimate, Context *context, Use *use, int64_t value) {
    const StackId stack =
        builder_stack(&estimate->builder, &(Stack){context->stack, use->location});
    context->unspent -= value;
    use->unspent -= value;
    if (!use->callee) {
        ARRAY_PUSH(&estimate->dataset->entries,
                   (Entry){.value = value, .thread = use->thread, .stack = stack});
    } else if (context->depth + 1 < PROFILE_MAX_DEPTH) {
        ARRAY_PUSH(&estimate->flows[use->callee].contexts,
                   (Context){stack, context->depth + 1, value, value});
    } else {
        estimate->flows[use->callee].unclaimed += value;
    }
}

/* The contexts are sorted, the dearest first. */
static void share_in_proportion(Estimate *estimate, Flow *flow, Use *use) {
    const int64_t whole = use->unspent;
    ARRAY_EACH(context, &flow->contexts) {
        const int64_t share = (int64_t)((EdgeSum)whole * context->value / flow->value);
        if (share < estimate->smallest_share) {
            return;
        }
        spend(estimate, context, use, share);
    }
}

/* Fills one context after another. With no pieces to spare, a call goes whole to one of them. */
static void share_the_rest(Estimate *estimate, Flow *flow) {
    Context *context = flow->contexts.items;
    ARRAY_EACH(use, &flow->uses) {
        while (use->unspent > 0) {
            while (context->unspent <= 0) {
                context++;
            }
            const bool is_cut =
                context->unspent < use->unspent && (!use->callee || estimate->spare_pieces > 0);
            estimate->spare_pieces -= is_cut && use->callee;
            spend(estimate, context, use, is_cut ? context->unspent : use->unspent);
        }
    }
}

static int compare_contexts(const void *left, const void *right, void *unused) {
    (void)unused;
    return COMPARE(((const Context *)right)->value, ((const Context *)left)->value);
}

static void share(Estimate *estimate, Flow *flow) {
    if (flow->unclaimed > 0) {
        ARRAY_PUSH(&flow->contexts,
                   (Context){.value = flow->unclaimed, .unspent = flow->unclaimed});
    }
    ARRAY_SORT(&flow->contexts, compare_contexts, NULL);
    ARRAY_EACH(use, &flow->uses)
        share_in_proportion(estimate, flow, use);
    share_the_rest(estimate, flow);
    ARRAY_FREE(&flow->contexts);
    ARRAY_FREE(&flow->uses);
}

static void estimate_dataset(Estimate *estimate, Dataset *dataset) {
    const Profile *profile = estimate->profile;
    estimate->dataset = dataset;
    estimate->graph = graph_build(profile, dataset, NULL);
    estimate->flows = memory_allocate(profile->functions.count, sizeof(Flow));
    estimate->spare_pieces = SPARE_PIECES;
    sum_incoming(estimate);
    weigh_edges(estimate);
    ARRAY_EACH(entry, &dataset->entries) {
        const LocationId line = profile->stacks.items[entry->stack].location;
        ARRAY_PUSH(&estimate->flows[profile->locations.items[line].function].uses,
                   (Use){line, 0, entry->thread, entry->value});
    }
    dataset->entries.count = 0;
    dataset->shape = SHAPE_ESTIMATED;
    for (size_t rank = estimate->graph.order.count; rank-- > 0;) {
        share(estimate, &estimate->flows[estimate->graph.order.items[rank]]);
    }
    free(estimate->flows);
    graph_free(&estimate->graph);
}

void estimate_stacks(Profile *profile) {
    Estimate estimate = {.profile = profile, .builder.profile = profile};
    ARRAY_EACH(dataset, &profile->datasets) {
        if (dataset->shape == SHAPE_GRAPH) {
            estimate_dataset(&estimate, dataset);
        }
    }
    builder_free(&estimate.builder);
}
