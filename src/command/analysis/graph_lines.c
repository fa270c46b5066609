#include "analysis/graph_lines.h"

#include "base/memory.h"

enum { QUICK_LINES = 1024 };

/* One function's lines. Most are found by their number's last bits, and the others by a search. */
typedef struct LineSums {
    Lines lines;
    uint32_t quick[QUICK_LINES]; /* indices of `lines`, some left from other functions */
    Interner others;
} LineSums;

static LineCost *line_of(LineSums *sums, const Location *frame) {
    uint32_t *index = &sums->quick[frame->line % QUICK_LINES];
    LineCost *line = *index < sums->lines.count ? &sums->lines.items[*index] : NULL;
    if (!line || line->key.line % QUICK_LINES != frame->line % QUICK_LINES) {
        *index = sums->lines.count;
        ARRAY_PUSH(&sums->lines, (LineCost){.key = {frame->function, frame->file, frame->line}});
        return ARRAY_LAST(&sums->lines);
    }
    return line->key.line == frame->line && line->key.file == frame->file
               ? line
               : lines_put(&sums->others, frame);
}

/* The selected stacks that end in each function, as lists. */
typedef struct Leaves {
    StackId *first; /* by FunctionId */
    StackId *next;  /* by StackId */
} Leaves;

static Leaves find_leaves(const Selection *selection) {
    const Profile *profile = selection->profile;
    const Leaves leaves = {memory_allocate(profile->functions.count, sizeof(StackId)),
                           memory_allocate(profile->stacks.count, sizeof(StackId))};
    for (StackId id = profile->stacks.count - 1; id > 0; id--) {
        const Location *leaf = profile_leaf(profile, id);
        if (selection->stacks[id].value > 0 && leaf->line) {
            leaves.next[id] = leaves.first[leaf->function];
            leaves.first[leaf->function] = id;
        }
    }
    return leaves;
}

/* A line's total is its self cost and that of its calls, which recursion may count again. */
static void add_function(const Selection *selection, const Leaves *leaves, FunctionId function,
                         LineSums *sums) {
    const Profile *profile = selection->profile;
    const GraphNode *node = &selection->graph.nodes[function];
    for (StackId id = leaves->first[function]; id; id = leaves->next[id]) {
        LineCost *line = line_of(sums, profile_leaf(profile, id));
        cost_add(&line->own, &selection->stacks[id]);
        line->total = line->self = line->own.value;
    }
    for (size_t i = node->first_edge; i < node->end_edge; i++) {
        const Edge *edge = &selection->graph.edges.items[i];
        if (profile->locations.items[edge->site].line && edge->value > 0) {
            LineCost *line = line_of(sums, &profile->locations.items[edge->site]);
            line->total = sum_up_to(line->total, edge->value, node->total);
        }
    }
}

void graph_lines_each(const Selection *selection, LineTaker *take, void *context) {
    const size_t count = selection->profile->functions.count;
    const Leaves leaves = find_leaves(selection);
    LineSums sums = {.others = INTERNER_OF(LineCost)};
    for (FunctionId function = 1; function < count; function++) {
        if (selection_lists(selection, function)) {
            add_function(selection, &leaves, function, &sums);
        }
        ARRAY_EACH(line, &sums.lines)
            take(line, context);
        INTERNER_EACH(id, &sums.others)
            take(interner_at(&sums.others, id), context);
        sums.lines.count = 0;
        interner_free(&sums.others);
    }
    ARRAY_FREE(&sums.lines);
    free(leaves.first);
    free(leaves.next);
}
