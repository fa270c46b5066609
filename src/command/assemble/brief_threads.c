/*
 * A brief thread has few samples or none, so the total of many is off by chance. Each has reported
 * its exact time, so the samples of each kind of thread are scaled to add up to that.
 */
#include <math.h>

#include "assemble/assembly.h"
#include "base/clock.h"
#include "base/memory.h"

#define LONGEST_BRIEF (50 * MILLISECOND)

/* The threads of one program that started in one function. */
typedef struct Kind {
    int64_t exact;
    int64_t sampled;
} Kind;

static int64_t exact_time(const ThreadSummary *summary) {
    return summary->cpu_clock - summary->wire->cpu_clock;
}

static bool is_brief(const ThreadSummary *summary) {

    return summary->execution && summary->wire->origin != WIRE_BY_LIBRARY &&
           (summary->has_exited || summary->has_called_exec) && !summary->starts_in_other_period &&
           exact_time(summary) >= 0 && exact_time(summary) < LONGEST_BRIEF;
}

void assembly_scale_brief_threads(Assembly *assembly) {
    Dataset *cpu = &assembly->profile->datasets.items[0];
    Interner kinds = INTERNER_OF(Kind);
    uint32_t *kind_of = memory_allocate(assembly->profile->threads.count, sizeof *kind_of);
    INTERNER_EACH(id, &assembly->summaries) {
        ThreadSummary *summary = interner_at(&assembly->summaries, id);
        if (is_brief(summary)) {
            const uint64_t key[] = {summary->execution->name, summary->wire->routine.pc};
            kind_of[id] = summary->brief_kind = interner_add(&kinds, key, sizeof key);
            ((Kind *)interner_at(&kinds, kind_of[id]))->exact += exact_time(summary);
        }
    }
    ARRAY_EACH(entry, &cpu->entries) {
        if (kind_of[entry->thread]) {
            ((Kind *)interner_at(&kinds, kind_of[entry->thread]))->sampled += entry->value;
        }
    }
    ARRAY_EACH(entry, &cpu->entries) {
        const Kind *kind = interner_value(&kinds, kind_of[entry->thread]);
        if (kind) {
            const double value = (double)entry->value * (double)kind->exact / (double)kind->sampled;
            entry->value = llround(fmax(value / MICROSECOND, 1)) * MICROSECOND;
        }
    }
    INTERNER_EACH(id, &assembly->summaries) {
        const ThreadSummary *summary = interner_at(&assembly->summaries, id);
        const Kind *kind = interner_value(&kinds, kind_of[id]);
        if (kind && kind->sampled == 0) {
            assembly_add_entry(assembly, summary,
                               (Entry){.time = thread_summary_end(summary),
                                       .value = exact_time(summary),
                                       .stack = assembly_unsampled(assembly, summary)});
        }
    }
    free(kind_of);
    interner_free(&kinds);
}
