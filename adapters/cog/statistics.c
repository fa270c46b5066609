#include "statistics.h"

#include "kit/memory.h"

/* clang-format off */
#define PHASE(name, layer, count, time) {name, SEAM_MEASURE_PHASE, layer, {{count, 0}, {time, 0}}}
#define EVENT(name, count) {name, SEAM_MEASURE_EVENT, SEAM_LAYER_NATIVE, {{count, 0}}}
#define SIZE(name, kind, ...) {name, SEAM_MEASURE_##kind, SEAM_LAYER_NATIVE, {__VA_ARGS__}}
/* clang-format on */

enum { SPACE_START = 0, SPACE_LIMIT = 8 };

const CogStatistic cog_statistics[COG_STATISTICS] = {
    PHASE("scavenge", SEAM_LAYER_GC, "statScavenges", "statScavengeGCUsecs"),
    PHASE("full collection", SEAM_LAYER_GC, "statFullGCs", "statFullGCUsecs"),
    PHASE("code compaction", SEAM_LAYER_COMPILER, "statCodeCompactionCount",
          "statCodeCompactionUsecs"),
    EVENT("tenured objects", "statTenures"),
    EVENT("process switches", "statProcessSwitch"),
    EVENT("stack page overflows", "statStackOverflow"),
    EVENT("stack page divorces", "statStackPageDivorce"),
    SIZE("eden bytes", FACT, {"eden", SPACE_LIMIT}, {"eden", SPACE_START}),
    SIZE("code zone bytes", FACT, {"cogCodeSize", 0}),
    SIZE("stack pages", FACT, {"numStackPages", 0}),
    SIZE("code zone used bytes", GAUGE, {"mzFreeStart", 0}, {"codeBase", 0}),
    SIZE("old space bytes", GAUGE, {"totalHeapSizeIncludingBridges", 0}),
    SIZE("old space used bytes", GAUGE, {"totalHeapSizeIncludingBridges", 0},
         {"totalFreeOldSpace", 0}),
};

static bool read_words(const SeamMemory *memory, const CogStatistic *row,
                       const uintptr_t *addresses, int64_t *values) {
    for (size_t i = 0; i < COG_STATISTIC_WORDS && row->words[i].variable[0]; i++) {
        if (!addresses[i] || !READ(memory, addresses[i], &values[i])) {
            return false;
        }
    }
    return true;
}

/* Returns whether `now` is accounted for. */
static bool report(const CogStatistic *row, const int64_t *before, const int64_t *now,
                   bool is_last) {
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
        int64_t *reported = statistics->reported[i];
        int64_t now[COG_STATISTIC_WORDS] = {0};
        if ((is_full || row->kind == SEAM_MEASURE_PHASE) &&
            read_words(memory, row, statistics->addresses[i], now) &&
            memcmp(now, reported, sizeof now) != 0 && report(row, reported, now, is_last)) {
            memcpy(reported, now, sizeof now);
        }
    }
    statistics->is_busy = false;
}
