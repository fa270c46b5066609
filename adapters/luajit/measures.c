/* Sizes and counts, for the VM report. LuaJIT keeps no totals, so they come from looking often. */
#include <stdatomic.h>

#include "kit/cache.h"
#include "kit/measures.h"
#include "measures.h"
#include "objects.h"

enum {
    SHORTEST_INTERVAL = 10 * 1000 * 1000,
    INTERVAL_PER_COST = 200, /* so that looking at many traces takes half a percent at most */
};

static void report_traces(const Vm *vm) {
    const TraceTable table = luajit_trace_table(vm);
    int64_t live_count = 0;
    int64_t new_count = 0;
    int64_t code_size = 0;
    for (uint32_t number = 1; number < table.size; number++) {
        Trace trace;
        if (!luajit_read_trace(vm, &table, number, &trace)) {
            continue;
        }
        CACHED(KEY(trace_key(&trace), vm->global), ++new_count > 0);
        live_count++;
        code_size += trace.code_size;
    }
    measure_gauge("machine code bytes", code_size);
    measure_gauge("live traces", live_count);
    if (new_count > 0) {
        seam_measure(&(SeamMeasure){.size = sizeof(SeamMeasure),
                                    .name = "traces compiled, at least",
                                    .kind = SEAM_MEASURE_EVENT,
                                    .count = new_count});
    }
}

void luajit_measure(Build *build, const Vm *vm) {
    const int64_t now = seam_now();
    int64_t due = build->next_measure;
    if (now < due ||
        !atomic_compare_exchange_strong(&build->next_measure, &due, now + SHORTEST_INTERVAL)) {
        return;
    }
    measure_gauge("heap bytes", (int64_t)global_word(vm, GLOBAL_HEAP_SIZE));
    if (vm->build->trace_table) {
        report_traces(vm);
    }
    /* A thread that was preempted meanwhile must not put the next look off for long. */
    const int64_t cost = seam_now() - now;
    build->next_measure +=
        INTERVAL_PER_COST * (cost < SHORTEST_INTERVAL / 20 ? cost : SHORTEST_INTERVAL / 20);
}
