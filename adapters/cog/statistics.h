/* Reports the VM's own counters and sizes, which are the ones that `Smalltalk vm parameterAt:`
 * gives. */
#pragma once

#include <seam/runtime.h>
#include <stdatomic.h>

enum { COG_STATISTICS = 13, COG_STATISTIC_WORDS = 2 };

typedef struct CogWord {
    char variable[32];
    size_t offset; /* if that is a struct */
} CogWord;

/* How to get one measure from the VM's static variables. */
typedef struct CogStatistic {
    char name[32];
    SeamMeasureKind kind;
    SeamLayer layer;
    /* A count and its microseconds, or a size and what to take from it. The second may be empty. */
    CogWord words[COG_STATISTIC_WORDS];
} CogStatistic;

extern const CogStatistic cog_statistics[COG_STATISTICS];

typedef struct CogStatistics {
    uintptr_t addresses[COG_STATISTICS]
                       [COG_STATISTIC_WORDS]; /* zero for a variable that was not found */
    int64_t reported[COG_STATISTICS][COG_STATISTIC_WORDS];
    uint32_t samples;
    atomic_bool is_busy;
} CogStatistics;

/* Reports what has changed. Call it at each sample, and once more as the program ends. */
void cog_statistics_report(CogStatistics *statistics, const SeamMemory *memory, bool is_last);
