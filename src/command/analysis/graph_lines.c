#include "analysis/graph_lines.h"

#include "base/memory.h"

enum { QUICK_LINES = 1024 };

/* One function's lines. Most are found by their number's last bits, and the others by a search. */
typedef struct Tally {
    Lines lines;
    uint32_t quick[QUICK_LINES]; /* indices of `lines`, some left from other functions */
    Interner others;
} Tally;

static LineCost *line_of(Tally *tally, const Location *frame) {
    uint32_t *index = &tally->quick[frame->line % QUICK_LINES];
    LineCost *line = *index < tally->lines.count ? &tally->lines.items[*index] : NULL;
    if (!line || line->key.line % QUICK_LINES != frame->line % QUICK_LINES) {
        *index = tally->lines.count;
        ARRAY_PUSH(&tally->lines, (LineCost){.key = {frame->function, frame->file, frame->line}});
        return ARRAY_LAST(&tally->lines);
    }
    return line->key.line == frame->line && line->key.file == frame->file
               ? line
               : lines_put(&tally->others, frame);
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
                         Tally *tally) {
    const Profile *profile = selection->profile;
    const GraphNode *node = &selection->graph.nodes[function];
    for (StackId id = leaves->first[function]; id; id = leaves->next[id]) {
        LineCost *line = line_of(tally, profile_leaf(profile, id));
        cost_add(&line->own, &selection->stacks[id]);
        line->total = line->self = line->own.value;
    }
    for (size_t i = node->first_edge; i < node->end_edge; i++) {
        const Edge *edge = &selection->graph.edges.items[i];
        if (profile->locations.items[edge->site].line && edge->value > 0) {
            LineCost *line = line_of(tally, &profile->locations.items[edge->site]);
            const int64_t room = node->total - line->total;
            line->total += edge->value < room ? edge->value : room;
        }
    }
}

void graph_lines_each(const Selection *selection, LineTaker *take, void *context) {
    const size_t count = selection->profile->functions.count;
    const Leaves leaves = find_leaves(selection);
    Tally tally = {.others = INTERNER_OF(LineCost)};
    for (FunctionId function = 1; function < count; function++) {
        if (selection_lists(selection, function)) {
            add_function(selection, &leaves, function, &tally);
        }
        ARRAY_EACH(line, &tally.lines)
            take(line, context);
        INTERNER_EACH(id, &tally.others)
            take(interner_at(&tally.others, id), context);
        tally.lines.count = 0;
        interner_free(&tally.others);
    }
    ARRAY_FREE(&tally.lines);
    free(leaves.first);
    free(leaves.next);
}
