#include "analysis/flat.h"

#include "base/memory.h"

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
    if (key != SORT_SELF && key != SORT_TOTAL) {
        return 0;
    }
    return (key == SORT_TOTAL && by_total) || !by_self ? by_total : by_self;
}

static int compare_rows(const void *left, const void *right, void *context) {
    const Ordering *ordering = context;
    const FunctionCost *a = left;
    const FunctionCost *b = right;
    const int order = flat_compare_costs(ordering->key, a->self.value, a->total.value,
                                         b->self.value, b->total.value);
    return order ? order
                 : flat_compare_functions(ordering->selection, ordering->key, a->function,
                                          b->function);
}

Flat flat_compute(const Selection *selection, SortKey key) {
    const size_t count = selection->profile->functions.count;
    Flat flat = {.items = memory_allocate(count, sizeof(FunctionCost)), .capacity = count};
    SELECTION_EACH(path, selection) {
        ARRAY_EACH(frame, &path.frames) {
            FunctionCost *row = &flat.items[frame->function];
            if (row->last_stack != path.stack) {
                cost_add(&row->total, &path.cost);
            }
            row->last_stack = path.stack;
            row->function = frame->function;
        }
        FunctionCost *leaf = &flat.items[ARRAY_LAST(&path.frames)->function];
        cost_add(&leaf->self, &path.cost);
        leaf->layers[path.layer] += path.cost.value;
    }
    for (FunctionId id = 1; id < count; id++) {
        if (flat.items[id].function && selection_lists(selection, id)) {
            flat.items[flat.count++] = flat.items[id];
        }
    }
    ARRAY_SORT(&flat, compare_rows, (&(Ordering){selection, key}));
    return flat;
}
