#include "analysis/counts.h"

#include "base/memory.h"

static bool path_ends_in(const Counts *counts, uint32_t path, FunctionId function) {
    return path && ((const CountedEdge *)interner_key(&counts->paths, path))->function == function;
}

/* `paths` holds, by StackId, those that are known already. */
static uint32_t add_path(Counts *counts, const Profile *profile, StackId stack, uint32_t *paths) {
    ARRAY(StackId) pending = {0};
    for (StackId id = stack; id && !paths[id]; id = profile->stacks.items[id].parent) {
        ARRAY_PUSH(&pending, id);
    }
    while (pending.count > 0) {
        const StackId id = pending.items[--pending.count];
        const CountedEdge pair = {paths[profile->stacks.items[id].parent],
                                  profile_leaf(profile, id)->function};
        counts->functions[pair.function].is_known = true;
        paths[id] = path_ends_in(counts, pair.outer, pair.function)
                        ? pair.outer
                        : interner_add(&counts->paths, &pair, sizeof pair);
    }
    ARRAY_FREE(&pending);
    return paths[stack];
}

static void add_dataset(Counts *counts, const Profile *profile, const Dataset *dataset,
                        const bool *threads, bool is_volume) {
    uint32_t *paths = memory_allocate(profile->stacks.count, sizeof *paths);
    ARRAY_EACH(entry, &dataset->entries) {
        const StackId parent = profile->stacks.items[entry->stack].parent;
        const CountedEdge edge = {profile_leaf(profile, parent)->function,
                                  profile_leaf(profile, entry->stack)->function};
        const Location *caller = profile_leaf(profile, parent);
        const CountedSite site = {edge.outer, caller->file, caller->line, edge.function};
        Count *sums[] = {
            interner_put(&counts->sites, &site, sizeof site),
            interner_at(&counts->paths, add_path(counts, profile, entry->stack, paths)),
            &counts->functions[edge.function], interner_put(&counts->edges, &edge, sizeof edge)};
        for (size_t i = 0; i < COUNT_OF(sums); i++) {
            *(is_volume ? &sums[i]->volume : &sums[i]->calls) +=
                !threads || threads[entry->thread] ? entry->value : 0;
            sums[i]->is_known = true;
        }
    }
    free(paths);
}

/* Every dataset of a graph has all the edges, with the same counts. A sampled one has no counts. */
static void add_edges(Counts *counts, const Profile *profile, const bool *threads) {
    bool has_calls = false;
    ARRAY_EACH(edge, &profile->datasets.items[0].edges)
        has_calls |= edge->calls > 0;
    ARRAY_EACH(edge, &profile->datasets.items[0].edges) {
        Count *count = &counts->functions[edge->callee];
        count->calls += !threads || threads[edge->thread] ? edge->calls : 0;
        count->is_known = has_calls;
    }
}

void counts_init(Counts *counts, const Profile *profile, const bool *threads) {
    const Dataset *calls = profile_dataset(profile, "calls");
    const Dataset *volume = profile_dataset(profile, "volume");
    *counts = (Counts){.functions = memory_allocate(profile->functions.count, sizeof(Count)),
                       .edges = INTERNER_OF(Count),
                       .sites = INTERNER_OF(Count),
                       .paths = INTERNER_OF(Count),
                       .has_volume = volume != NULL};
    if (profile->datasets.items[0].shape != SHAPE_STACKS) {
        add_edges(counts, profile, threads);
        return;
    }
    if (calls) {
        add_dataset(counts, profile, calls, threads, false);
    }
    if (volume) {
        add_dataset(counts, profile, volume, threads, true);
    }
}

void counts_free(Counts *counts) {
    free(counts->functions);
    interner_free(&counts->edges);
    interner_free(&counts->sites);
    interner_free(&counts->paths);
}

Count counts_of_function(const Counts *counts, FunctionId function) {
    return counts->functions ? counts->functions[function] : (Count){0};
}

Count counts_of_edge(const Counts *counts, FunctionId caller, FunctionId callee) {
    const Count *count =
        interner_get(&counts->edges, &(CountedEdge){caller, callee}, sizeof(CountedEdge));
    return count ? *count : (Count){0};
}

uint32_t counts_extend_path(const Counts *counts, uint32_t path, FunctionId function) {
    if (path == NO_PATH || !counts_of_function(counts, function).is_known ||
        path_ends_in(counts, path, function)) {
        return path;
    }
    const uint32_t longer =
        interner_find(&counts->paths, &(CountedEdge){path, function}, sizeof(CountedEdge));
    return longer ? longer : NO_PATH;
}

Count counts_of_path(const Counts *counts, uint32_t path) {
    return path && path != NO_PATH ? *(const Count *)interner_at(&counts->paths, path) : (Count){0};
}
