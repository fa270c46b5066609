/*
 * A spool's layout, which is private to one version of Seam. The file is a row of pages: a head,
 * and then its sections in order. A second file may hold the records that were never drained.
 */
#pragma once

#include <xxhash.h>

#include "session/spool.h"

#define SPOOL_ENDING ".spool"
#define SPOOL_REST_ENDING ".rest"

typedef enum Section {
    SECTION_RUN,     /* in the first page: a SpoolRun and its strings */
    SECTION_RECORDS, /* as they came, but for stacks, which the next two hold in less room */
    SECTION_NODES,   /* RawNodes */
    SECTION_SAMPLES, /* RawSamples */
    SECTION_TICKS,   /* of the wall clock */
    SECTION_WAITS,   /* SpoolWaits */

    SECTION_COUNT
} Section;

/* Strings: the output, the working directory, the command's words, and the labels. */
typedef struct SpoolRun {
    int64_t start;
    int64_t start_time;
    int64_t first_time; /* a moment on CLOCK_MONOTONIC, and on the processor's clock */
    int64_t first_tick;
    uint32_t rate;
    uint32_t word_count;
    uint32_t label_count;
    bool is_in_periods;
    bool is_by_wall;
    bool is_wall_assumed;
    bool is_command_a_script;
    bool with_source;
    bool with_allocations;
} SpoolRun;

/* A wait is written as it begins, with this for its last tick, and again when it is over. */
#define STILL_WAITING INT64_MAX

typedef struct SpoolWait {
    uint64_t index;
    Wait wait;
} SpoolWait;

typedef struct Page {
    uint64_t layout;
    uint64_t checksum; /* of all that follows it in the page */
    uint64_t sizes[SECTION_COUNT];
    int64_t time;
    int64_t tick;
    /* These count from the start of the period. */
    int64_t lost_samples;
    int64_t lost_time;
    int64_t cut_samples;
    int64_t broken_samples;
    int64_t lost_allocations;
} Page;

static inline uint64_t spool_layout(void) {
    const size_t sizes[] = {sizeof(Page),      sizeof(SpoolRun),  sizeof(RawNode),
                            sizeof(RawSample), sizeof(SpoolWait), WIRE_TYPE_COUNT};
    return XXH3_64bits_withSeed(sizes, sizeof sizes,
                                XXH3_64bits(SEAM_VERSION, sizeof SEAM_VERSION));
}

/* `size` is that of the head and its sections together. */
static inline uint64_t spool_checksum(const Page *page, size_t size) {
    return XXH3_64bits(page->sizes, size - offsetof(Page, sizes));
}
