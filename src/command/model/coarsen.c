#include "model/coarsen.h"

#include "base/clock.h"

/* About 16 minutes of one thread's samples, in 32 MB. */
enum { MOST_ROWS = 1 << 20, MOST_MOMENTS = 1 << 18 };

#define FINEST_STEP (125 * MILLISECOND)

/* It has no padding. */
typedef struct EntryKey {
    ThreadId thread;
    StackId stack;
    uint32_t is_span;
} EntryKey;

static void add(Coarsening *coarsening, int64_t *sum, int64_t value) {
    coarsening->has_overflowed |= __builtin_add_overflow(*sum, value, sum);
}

/* Each entry joins the last of its stack and thread, if that is in the same step of time. */
static void join_entries(Coarsening *coarsening, Dataset *dataset) {
    Interner latest = INTERNER_OF(size_t); /* to the index plus one */
    Entry *entries = dataset->entries.items;
    size_t count = 0;
    ARRAY_EACH(entry, &dataset->entries) {
        const EntryKey key = {entry->thread, entry->stack, entry->samples == 0};
        size_t *index = interner_put(&latest, &key, sizeof key);
        Entry *known = *index ? &entries[*index - 1] : NULL;
        if (known && known->time / coarsening->step == entry->time / coarsening->step &&
            known->samples <= UINT32_MAX - entry->samples) {
            add(coarsening, &known->value, entry->value);
            known->samples += entry->samples;
        } else {
            entries[count++] = *entry;
            *index = count;
        }
    }
    dataset->entries.count = count;
    interner_free(&latest);
}

static void join_edges(Coarsening *coarsening, Dataset *dataset) {
    Interner rows = {0};
    size_t count = 0;
    ARRAY_EACH(edge, &dataset->edges) {
        const uint32_t key[] = {edge->thread, edge->site, edge->callee};
        Edge *row = &dataset->edges.items[interner_add(&rows, key, sizeof key) - 1];
        if (interner_count(&rows) > count) {
            *row = *edge;
            count++;
        } else {
            add(coarsening, &row->value, edge->value);
            add(coarsening, &row->calls, edge->calls);
        }
    }
    dataset->edges.count = count;
    interner_free(&rows);
}

static size_t count_rows(const Profile *sum) {
    size_t count = 0;
    ARRAY_EACH(dataset, &sum->datasets)
        count += dataset->entries.count + dataset->edges.count;
    return count;
}

/* Their measures keep the exact counts and totals. */
static void thin_moments(Profile *sum) {
    Interner turns = INTERNER_OF(unsigned);
    ARRAY_KEEP_IF(moment, &sum->moments,
                  ++*(unsigned *)interner_put(&turns, &moment->measure, sizeof moment->measure) %
                      2);
    interner_free(&turns);
}

void coarsen(Coarsening *coarsening, Profile *sum, int64_t elapsed) {
    if (sum->moments.count > MOST_MOMENTS) {
        thin_moments(sum);
    }
    if (count_rows(sum) <= MOST_ROWS || count_rows(sum) <= 2 * coarsening->settled) {
        return;
    }
    coarsening->step = coarsening->step ? coarsening->step : FINEST_STEP;
    for (;; coarsening->step *= 2) {
        ARRAY_EACH(dataset, &sum->datasets) {
            join_entries(coarsening, dataset);
            join_edges(coarsening, dataset);
        }
        coarsening->settled = count_rows(sum);
        if (coarsening->settled <= MOST_ROWS / 2 || coarsening->step > elapsed / 2) {
            return;
        }
    }
}
