#include "export/pprof_samples.h"

#include "base/memory.h"

typedef ARRAY(PprofLine) PprofLines;

static uint32_t add_node(PprofSamples *samples, uint32_t parent, uint64_t address,
                         const PprofLine *lines, size_t count) {
    Bytes key = {0};
    bytes_append(&key, &(PprofLocation){address, count}, sizeof(PprofLocation));
    bytes_append(&key, lines, count * sizeof *lines);
    const PprofNode node = {parent, interner_add(&samples->locations, key.items, key.count)};
    ARRAY_FREE(&key);
    return interner_add(&samples->nodes, &node, sizeof node);
}

/* Of the stack that ends at the call around `stack`'s leaf. It fills `lines` with that call's. */
static StackId take_call(const Selection *selection, StackId stack, PprofLines *lines,
                         uint64_t *address) {
    const Profile *profile = selection->profile;
    lines->count = 0;
    for (bool is_inlined = true; stack && is_inlined; stack = profile->stacks.items[stack].parent) {
        const Location *leaf = profile_leaf(profile, stack);
        const Function *function = &profile->functions.items[leaf->function];
        if (selection_shows_leaf(selection, stack)) {
            ARRAY_PUSH(lines,
                       (PprofLine){leaf->function, leaf->file == function->file ? leaf->line : 0});
            *address = function->module ? leaf->address : 0;
        }
        is_inlined = leaf->is_inlined;
    }
    return stack;
}

/* `nodes` holds, by StackId, those that are known already, plus one. */
static uint32_t find_node(PprofSamples *samples, const Selection *selection, PprofDetail detail,
                          StackId stack, uint32_t *nodes) {
    ARRAY(StackId) pending = {0};
    PprofLines lines = {0};
    uint64_t address = 0;
    for (StackId id = stack; id && !nodes[id]; id = take_call(selection, id, &lines, &address)) {
        ARRAY_PUSH(&pending, id);
    }
    while (pending.count > 0) {
        const StackId id = pending.items[--pending.count];
        const StackId outer = take_call(selection, id, &lines, &address);
        const uint32_t parent = outer ? nodes[outer] - 1 : 0;
        nodes[id] =
            1 + (lines.count == 0 ? parent
                                  : add_node(samples, parent, detail == PPROF_ALL ? address : 0,
                                             lines.items, lines.count));
    }
    ARRAY_FREE(&pending);
    ARRAY_FREE(&lines);
    return nodes[stack] - 1;
}

static PprofSamples collect(const Selection *metrics, size_t metric_count, PprofDetail detail) {
    const Profile *profile = metrics->profile;
    PprofSamples samples = {.rows.value_size = metric_count * sizeof(int64_t)};
    uint32_t *nodes = memory_allocate(profile->stacks.count, sizeof *nodes);
    for (size_t i = 0; i < metric_count; i++) {
        ARRAY_EACH(entry, &metrics[i].dataset->entries) {
            const int64_t value = selection_value(&metrics[i], entry);
            const ProfileThread *thread =
                &profile->threads.items[detail == PPROF_NO_THREADS ? 0 : entry->thread];
            if (value > 0) {
                const PprofSample sample = {
                    find_node(&samples, metrics, detail, entry->stack, nodes),
                    profile_leaf(profile, entry->stack)->layer, thread->name, thread->pid,
                    thread->tid};
                ((int64_t *)interner_put(&samples.rows, &sample, sizeof sample))[i] += value;
            }
        }
    }
    free(nodes);
    return samples;
}

/* By node: its cost with that of all under it. A node comes after its parent. */
static int64_t *find_totals(const PprofSamples *samples, size_t metric) {
    int64_t *totals = memory_allocate(interner_count(&samples->nodes) + 1, sizeof *totals);
    INTERNER_EACH(id, &samples->rows) {
        const PprofSample *sample = interner_key(&samples->rows, id);
        totals[sample->node] += ((const int64_t *)interner_at(&samples->rows, id))[metric];
    }
    for (uint32_t id = interner_count(&samples->nodes); id > 0; id--) {
        totals[((const PprofNode *)interner_key(&samples->nodes, id))->parent] += totals[id];
    }
    return totals;
}

/* The rows, where the calls that cost `most` or less are one call under each caller. */
static Interner join(PprofSamples *samples, const int64_t *totals, uint32_t node_count,
                     int64_t most) {
    Interner rows = {.value_size = samples->rows.value_size};
    uint32_t *targets = memory_allocate(node_count + 1, sizeof *targets);
    for (uint32_t id = 1; id <= node_count; id++) {
        const uint32_t parent = ((const PprofNode *)interner_key(&samples->nodes, id))->parent;
        targets[id] = totals[id] > most ? id
                      : targets[parent] != parent
                          ? targets[parent]
                          : add_node(samples, parent, 0, &(PprofLine){0}, 1);
    }
    INTERNER_EACH(id, &samples->rows) {
        PprofSample sample = *(const PprofSample *)interner_key(&samples->rows, id);
        const int64_t *values = interner_at(&samples->rows, id);
        sample.node = targets[sample.node];
        int64_t *sums = interner_put(&rows, &sample, sizeof sample);
        for (size_t i = 0; i < rows.value_size / sizeof *sums; i++) {
            sums[i] += values[i];
        }
    }
    free(targets);
    return rows;
}

/* Joining dearer calls never adds a row, so a binary search finds the least that will do. */
static void join_smallest(PprofSamples *samples, size_t metric, size_t limit) {
    const uint32_t node_count = interner_count(&samples->nodes);
    int64_t *totals = find_totals(samples, metric);
    int64_t low = 0;
    for (int64_t high = totals[0]; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        Interner rows = join(samples, totals, node_count, middle);
        const bool fits = interner_count(&rows) <= limit;
        low = fits ? low : middle + 1;
        high = fits ? middle : high;
        interner_free(&rows);
    }
    const Interner rows = join(samples, totals, node_count, low);
    interner_free(&samples->rows);
    samples->rows = rows;
    samples->has_joined_calls = true;
    free(totals);
}

PprofSamples pprof_samples_collect(const Selection *metrics, size_t metric_count,
                                   PprofDetail detail, size_t limit) {
    PprofSamples samples = collect(metrics, metric_count, detail);
    while (limit && interner_count(&samples.rows) > limit && detail < PPROF_NO_THREADS) {
        pprof_samples_free(&samples);
        samples = collect(metrics, metric_count, ++detail);
    }
    if (limit && interner_count(&samples.rows) > limit) {
        join_smallest(&samples, metric_count - 1, limit);
    }
    return samples;
}

void pprof_samples_free(PprofSamples *samples) {
    interner_free(&samples->locations);
    interner_free(&samples->nodes);
    interner_free(&samples->rows);
}
