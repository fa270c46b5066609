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

static const Count *count_of_site(const Counts *counts, const CallKey *key) {
    const CountedSite site = {key->caller.function, key->caller.file, key->caller.line,
                              key->callee};
    return interner_get(&counts->sites, &site, sizeof site);
}

/* The pairs of functions that have a call from a line with no count. */
static Interner find_unplaced(const Counts *counts, const Calls *calls) {
    Interner pairs = {0};
    ARRAY_EACH(call, calls) {
        if (!count_of_site(counts, &call->key)) {
            interner_add(&pairs, &(CountedEdge){call->key.caller.function, call->key.callee},
                         sizeof(CountedEdge));
        }
    }
    return pairs;
}

/* Of a pair's count, its dearest call has all that is not known to be from its other lines. */
static void move_counts_to_lines(const Counts *counts, const Interner *dearest, Calls *calls) {
    Interner unplaced = find_unplaced(counts, calls);
    ARRAY_EACH(call, calls) {
        const CountedEdge pair = {call->key.caller.function, call->key.callee};
        Call *first = &calls->items[*(const size_t *)interner_get(dearest, &pair, sizeof pair)];
        if (call != first && !interner_find(&unplaced, &pair, sizeof pair)) {
            call->count = *count_of_site(counts, &call->key);
            first->count.calls -= call->count.calls;
            first->count.volume -= call->count.volume;
        }
    }
    interner_free(&unplaced);
}

/* `calls` is sorted. */
static void add_counts(const Counts *counts, Calls *calls) {
    Interner pairs = INTERNER_OF(size_t); /* to the index of the dearest call */
    ARRAY_EACH(call, calls) {
        const CountedEdge pair = {call->key.caller.function, call->key.callee};
        const uint32_t known = interner_count(&pairs);
        if (interner_add(&pairs, &pair, sizeof pair) > known) {
            call->count = counts_of_edge(counts, pair.outer, pair.function);
            *(size_t *)interner_at(&pairs, known + 1) = (size_t)(call - calls->items);
        }
    }
    move_counts_to_lines(counts, &pairs, calls);
    INTERNER_EACH(id, &counts->edges) {
        const CountedEdge *pair = interner_key(&counts->edges, id);
        if (pair->outer && !interner_find(&pairs, pair, sizeof *pair)) {
            ARRAY_PUSH(calls, (Call){.key = {{.function = pair->outer}, pair->function},
                                     .count = counts_of_edge(counts, pair->outer, pair->function)});
        }
    }
    interner_free(&pairs);
}

static Call *call_of(Interner *calls, const Location *site, FunctionId callee) {
    const CallKey key = {{site->function, site->file, site->line}, callee};
    Call *call = interner_put(calls, &key, sizeof key);
    call->key = key;
    return call;
}

static void add_edges(const Selection *selection, Interner *calls) {
    ARRAY_EACH(edge, &selection->graph.edges) {
        Call *call = call_of(calls, &selection->profile->locations.items[edge->site], edge->callee);
        call->cost.value = sum_up_to(call->cost.value, edge->value, INT64_MAX);
        call->seen = call->cost;
        call->count.calls += edge->calls;
        call->count.is_known = counts_of_function(&selection->counts, edge->callee).is_known;
    }
}

static void add_stacks(const Selection *selection, Interner *calls) {
    StackId *last_entered =
        memory_allocate(selection->profile->functions.count, sizeof *last_entered);
    SELECTION_EACH(path, selection) {
        for (size_t i = 1; i < path.frames.count; i++) {
            const Location *caller = &path.frames.items[i - 1];
            Call *call = call_of(calls, caller, caller[1].function);
            last_entered[caller->function] = path.stack;
            if (last_entered[call->key.callee] != path.stack) {
                cost_add(&call->cost, &path.cost);
            }
            if (call->last_stack != path.stack) {
                cost_add(&call->seen, &path.cost);
            }
            call->last_stack = path.stack;
        }
    }
    free(last_entered);
}

Calls calls_compute(const Selection *selection) {
    Interner calls = INTERNER_OF(Call);
    Calls sorted = {0};
    (selection->graph.nodes ? add_edges : add_stacks)(selection, &calls);
    INTERNER_EACH(id, &calls)
        ARRAY_PUSH(&sorted, *(const Call *)interner_value(&calls, id));
    ARRAY_SORT(&sorted, compare_calls, NULL);
    if (!selection->graph.nodes) {
        add_counts(&selection->counts, &sorted);
        ARRAY_SORT(&sorted, compare_calls, NULL);
    }
    interner_free(&calls);
    return sorted;
}
