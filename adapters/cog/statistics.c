#include "statistics.h"

#include "kit/memory.h"

#define PHASE(name, layer, count, time) {name, SEAM_MEASURE_PHASE, layer, {count, time}}
#define OTHER(name, kind, ...) {name, SEAM_MEASURE_##kind, SEAM_LAYER_NATIVE, {__VA_ARGS__}}

const CogStatistic cog_statistics[COG_STATISTICS] = {
    PHASE("scavenge", SEAM_LAYER_GC, "statScavenges", "statScavengeGCUsecs"),
    PHASE("full collection", SEAM_LAYER_GC, "statFullGCs", "statFullGCUsecs"),
    PHASE("code compaction", SEAM_LAYER_COMPILER, "statCodeCompactionCount",
          "statCodeCompactionUsecs"),
    OTHER("tenured objects", EVENT, "statTenures"),
    OTHER("process switches", EVENT, "statProcessSwitch"),
    OTHER("stack page overflows", EVENT, "statStackOverflow"),
    OTHER("stack page divorces", EVENT, "statStackPageDivorce"),
    OTHER("eden bytes", FACT, "eden+", "eden"),
    OTHER("code zone bytes", FACT, "cogCodeSize"),
    OTHER("stack pages", FACT, "numStackPages"),
    OTHER("code zone used bytes", GAUGE, "mzFreeStart", "codeBase"),
    OTHER("old space bytes", GAUGE, "totalHeapSizeIncludingBridges"),
    OTHER("old space used bytes", GAUGE, "totalHeapSizeIncludingBridges", "totalFreeOldSpace"),
};

/* Returns whether `now` is accounted for. */
static bool report(const CogStatistic *row, const int64_t *before, const int64_t *now, bool is_last) {
    enum { MICROSECOND = 1000 };
    SeamMeasure measure = {
        .size = sizeof measure, .name = row->name, .kind = row->kind, .layer = row->layer};
    if (row->kind == SEAM_MEASURE_FACT || row->kind == SEAM_MEASURE_GAUGE) {
        measure.value = now[0] - now[1];
    } else if (now[0] < before[0] || now[1] < before[1]) {
        return true; /* the image has reset the counter */
    } else {
        measure.count = now[0] - before[0];
        measure.value = (now[1] - before[1]) * MICROSECOND;
        /* The VM counts a phase before it adds the time. */
        if (measure.count == 0 || (row->kind == SEAM_MEASURE_PHASE && !measure.value && !is_last)) {
            return false;
        }
    }
    seam_measure(&measure);
    return true;
}

void cog_statistics_report(CogStatistics *statistics, const SeamMemory *memory, bool is_last) {
    enum { SAMPLES_PER_FULL_REPORT = 16 };
    if (atomic_exchange(&statistics->is_busy, true)) {
        return;
    }
    /* Phases are reported at once, so that each has a time of its own. */
    const bool is_full = is_last || statistics->samples++ % SAMPLES_PER_FULL_REPORT == 0;
    for (size_t i = 0; i < COG_STATISTICS; i++) {
        const CogStatistic *row = &cog_statistics[i];
        const uintptr_t *addresses = statistics->addresses[i];
        int64_t *reported = statistics->reported[i];
        int64_t now[2] = {0};
        if ((is_full || row->kind == SEAM_MEASURE_PHASE) && addresses[0] &&
            READ(memory, addresses[0], &now[0]) &&
            (!row->variables[1][0] || (addresses[1] && READ(memory, addresses[1], &now[1]))) &&
            memcmp(now, reported, sizeof now) != 0 && report(row, reported, now, is_last)) {
            memcpy(reported, now, sizeof now);
        }
    }
    statistics->is_busy = false;
}
