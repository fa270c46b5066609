#include "analysis/calls.h"

#include "base/memory.h"

static int compare_calls(const void *left, const void *right, void *context) {
    (void)context;
    const Call *a = left;
    const Call *b = right;
    int order = COMPARE(a->key.caller.function, b->key.caller.function);
    order = order ? order : COMPARE(b->seen.value, a->seen.value);
    return order ? order : memcmp(&a->key, &b->key, sizeof a->key);
}

/* `calls` is sorted. */
static void add_counts(const Counts *counts, Calls *calls) {
    Interner pairs = {0};
    ARRAY_EACH(call, calls) {
        const CountedEdge pair = {call->key.caller.function, call->key.callee};
        const uint32_t known = interner_count(&pairs);
        if (interner_add(&pairs, &pair, sizeof pair) > known) {
            call->count = counts_of_edge(counts, pair.outer, pair.function);
        }
    }
    INTERNER_EACH(id, &counts->edges) {
        const CountedEdge *pair = interner_key(&counts->edges, id);
        if (pair->outer && !interner_find(&pairs, pair, sizeof *pair)) {
            ARRAY_PUSH(calls, (Call){.key = {{.function = pair->outer}, pair->function},
                                     .count = counts_of_edge(counts, pair->outer, pair->function)});
        }
    }
    interner_free(&pairs);
}

Calls calls_compute(const Selection *selection) {
    Interner calls = INTERNER_OF(Call);
    StackId *last_entered =
        memory_allocate(selection->profile->functions.count, sizeof *last_entered);
    SELECTION_EACH(path, selection) {
        for (size_t i = 1; i < path.frames.count; i++) {
            const Location *caller = &path.frames.items[i - 1];
            const CallKey key = {{caller->function, caller->file, caller->line},
                                 caller[1].function};
            Call *call = interner_put(&calls, &key, sizeof key);
            call->key = key;
            last_entered[caller->function] = path.stack;
            if (last_entered[key.callee] != path.stack) {
                cost_add(&call->cost, &path.cost);
            }
            if (call->last_stack != path.stack) {
                cost_add(&call->seen, &path.cost);
            }
            call->last_stack = path.stack;
        }
    }
    Calls sorted = {0};
    INTERNER_EACH(id, &calls)
        ARRAY_PUSH(&sorted, *(const Call *)interner_value(&calls, id));
    ARRAY_SORT(&sorted, compare_calls, NULL);
    add_counts(&selection->counts, &sorted);
    ARRAY_SORT(&sorted, compare_calls, NULL);
    interner_free(&calls);
    free(last_entered);
    return sorted;
}
