/*
 * All that the recorded processes have sent, checked and indexed, but not yet given names.
 *
 * Records are of two sorts. One that describes a process or defines something is stored as it came,
 * and the tables only index it. The others are a period's data: samples, call trees, measures and
 * allocations, which are added up or stored more compactly. A new period starts with a new capture,
 * which is given the stored records that it still needs (capture/period.h).
 */
#pragma once

#include "capture/allocation_log.h"
#include "capture/definitions.h"
#include "capture/measure_log.h"
#include "capture/process_table.h"
#include "capture/records.h"
#include "capture/samples.h"
#include "capture/symbolizer.h"
#include "capture/task_log.h"
#include "wire/nodes.h"

typedef struct RawTreeNode {
    WireId tree;
    WireId thread;
    WireNode node;    /* settled, and without what earlier periods have had */
    WireSums earlier; /* that part */
} RawTreeNode;

typedef ARRAY(RawTreeNode) RawTreeNodes;

/* What a period has beside its samples. */
typedef struct PeriodData {
    RawTreeNodes tree_nodes;
    int64_t counted_cost; /* as in WireNodes */
    int64_t timed_cost;
    MeasureLog measures;
    AllocationLog allocations;
    TaskLog tasks;
    Interner warnings;
    int64_t cut_samples;
    int64_t broken_samples;
    int64_t damaged_lanes;
    int64_t unknown_records;
} PeriodData;

/* The files that have been read from disk. It lasts for all periods, and any reader may add to it.
 */
typedef struct FileCache {
    Images images;
    Symbolizer symbolizer;
    Sources sources;
} FileCache;

typedef struct Capture {
    Interner records; /* its keys are the stored records, and its values whether each is sound */
    ProcessTable processes;
    Definitions definitions;
    Samples samples;
    PeriodData period;
    FileCache *files;
    Interner counts_so_far; /* with periods: by tree and node, to a WireEarlierCounts */

    Bytes *copies; /* if not NULL, it gets each new record that holds no stack */
    bool adds_open_trees;
    bool is_dump; /* no process's stacks then go under those of the process that started it */
    int64_t replayed_tick; /* the processor's clock when the records were drained, if not now */
} Capture;

void capture_init(Capture *capture);
void capture_free(Capture *capture);

/* An empty capture that takes the files of `old`, which must still be freed. */
Capture capture_succeed(Capture *old);

/* ---- Adding ---- */

/* A LaneSink. It counts and skips a record of an unknown kind. A malformed one ends its lane. */
void capture_add_records(void *capture, const unsigned char *records, size_t size);

/* Adds the call trees of running threads, as they were at `tick`, to a period that is ending. */
void capture_add_open_trees(Capture *capture, const Bytes *records, int64_t tick);

/* Adds a record that the collector has made, as though a recorder had sent it. */
void capture_send(Capture *capture, WireType type, const void *body, size_t size,
                  const char *const *strings, size_t string_count);

/* A sample, or with an `id` a stack alone. Its counts must be within their limits. */
void capture_add_sample(Capture *capture, WireId id, const WireSample *sample,
                        const WireNativeFrame *native, WireLinks links);

/* Adds a sample whose stack is in `from`, which may be the capture's own. */
void capture_copy_sample(Capture *capture, const Samples *from, RawSample sample);

void capture_note_alive(Capture *capture, WireId thread, int64_t time);

/* For this period. A warning is kept once, however often it comes. */
__attribute__((format(printf, 2, 3))) void capture_warn(Capture *capture, const char *format, ...);

/* ---- Reading. Each gives NULL for what has not been described ---- */

static inline const RawThread *capture_raw_thread(const Capture *capture, WireId id) {
    return ids_get(&capture->processes.threads, id);
}

static inline const WireThread *capture_thread(const Capture *capture, WireId id) {
    const RawThread *thread = capture_raw_thread(capture, id);
    return thread && thread->wire.id ? &thread->wire : NULL;
}

static inline RawProcess *capture_process(const Capture *capture, WireId id) {
    return ids_get(&capture->processes.all, id);
}

static inline RawProcess *capture_process_of(const Capture *capture, WireId thread) {
    return process_table_process_of(&capture->processes, thread);
}

static inline const RawModule *capture_module(const Capture *capture, WireId id) {
    return ids_get(&capture->definitions.modules, id);
}

/* The stored record of an id of `records`, or NULL if it was malformed. */
static inline const WireRecord *capture_record(const Capture *capture, uint32_t id) {
    return *(const int64_t *)interner_at(&capture->records, id)
               ? interner_key(&capture->records, id)
               : NULL;
}

/* Has a native frame's name looked up while the program runs. */
void capture_request_name(Capture *capture, const RawFrame *frame);
