#include "analysis/flat.h"

#include "base/memory.h"
#include "base/ranking.h"

int flat_compare_functions(const Selection *selection, SortKey key, FunctionId left,
                           FunctionId right) {
    const Label *a = selection_label(selection, left);
    const Label *b = selection_label(selection, right);
    const int by_name = strcmp(a->name, b->name);
    const int by_place = strverscmp(a->place, b->place); /* line 9 before line 10 */
    return (key == SORT_FILE && by_place) || !by_name ? by_place : by_name;
}

int flat_compare_costs(SortKey key, int64_t left_self, int64_t left_total, int64_t right_self,
                       int64_t right_total) {
    const int by_self = COMPARE(right_self, left_self);
    const int by_total = COMPARE(right_total, left_total);
    if (key == SORT_NAME || key == SORT_FILE) {
        return 0;
    }
    return (key == SORT_TOTAL && by_total) || !by_self ? by_total : by_self;
}

int flat_compare_counts(SortKey key, const Count *left, const Count *right) {
    return key == SORT_CALLS    ? COMPARE(right->calls, left->calls)
           : key == SORT_VOLUME ? COMPARE(right->volume, left->volume)
                                : 0;
}

static int compare_rows(const void *left, const void *right, void *context) {
    const Ordering *ordering = context;
    const FunctionCost *a = left;
    const FunctionCost *b = right;
    int order = flat_compare_counts(ordering->key, &a->count, &b->count);
    order = order ? order
                  : flat_compare_costs(ordering->key, a->self.value, a->total.value, b->self.value,
                                       b->total.value);
    return order ? order
                 : flat_compare_functions(ordering->selection, ordering->key, a->function,
                                          b->function);
}

typedef struct FunctionRanking {
    const Selection *selection;
    Ranking ranking;
    TopFunctions top;
} FunctionRanking;

static void rank(FunctionRanking *functions, FunctionId id, FunctionCost *row) {
    row->function = id;
    row->count = counts_of_function(&functions->selection->counts, id);
    if ((row->total.value > 0 || row->count.calls > 0) &&
        selection_lists(functions->selection, id)) {
        functions->top.count++;
        cost_add(&functions->top.self, &row->self);
        ranking_offer(&functions->ranking, row);
    }
}

/* Every frame of every stack touches one, so they are kept apart from the large rows. */
typedef struct Inclusive {
    Cost cost;
    StackId last_stack;
} Inclusive;

static void rank_stacks(FunctionRanking *functions) {
    const size_t count = functions->selection->profile->functions.count;
    FunctionCost *rows = memory_allocate(count, sizeof *rows);
    Inclusive *totals = memory_allocate(count, sizeof *totals);
    SELECTION_EACH(path, functions->selection) {
        ARRAY_EACH(frame, &path.frames) {
            Inclusive *total = &totals[frame->function];
            if (total->last_stack != path.stack) {
                cost_add(&total->cost, &path.cost);
            }
            total->last_stack = path.stack;
        }
        FunctionCost *leaf = &rows[ARRAY_LAST(&path.frames)->function];
        cost_add(&leaf->self, &path.cost);
        leaf->layers[path.layer] += path.cost.value;
    }
    int64_t *cut = selection_cut_costs(functions->selection);
    for (FunctionId id = 1; id < count; id++) {
        rows[id].total = totals[id].cost;
        rows[id].total.value =
            sum_up_to(totals[id].cost.value, cut[id], functions->selection->total.value);
        rank(functions, id, &rows[id]);
    }
    free(cut);
    free(totals);
    free(rows);
}

/* A graph has no samples, and each function's cost is in its own layer. */
static void rank_graph(FunctionRanking *functions) {
    const Profile *profile = functions->selection->profile;
    for (FunctionId id = 1; id < profile->functions.count; id++) {
        const GraphNode *node = &functions->selection->graph.nodes[id];
        FunctionCost row = {.self.value = node->self, .total.value = node->total};
        row.layers[profile->functions.items[id].layer] = node->self;
        rank(functions, id, &row);
    }
}

TopFunctions flat_compute_top(const Selection *selection, SortKey key, size_t limit) {
    FunctionRanking functions = {.selection = selection,
                                 .ranking = {.item_size = sizeof(FunctionCost),
                                             .limit = limit,
                                             .compare = compare_rows,
                                             .context = &(Ordering){selection, key}}};
    (selection->graph.nodes ? rank_graph : rank_stacks)(&functions);
    RANKING_TAKE(&functions.top.functions, &functions.ranking);
    return functions.top;
}

Flat flat_compute(const Selection *selection, SortKey key) {
    return flat_compute_top(selection, key, 0).functions;
}
