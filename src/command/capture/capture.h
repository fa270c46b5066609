/* All that the recorded processes have sent, checked and sorted, but not yet given names. */
#pragma once

#include "capture/allocation_log.h"
#include "capture/code_log.h"
#include "capture/elf_images.h"
#include "capture/interleave.h"
#include "capture/measure_log.h"
#include "capture/source_files.h"
#include "wire/nodes.h"
#include "wire/processes.h"

/* Raw stacks are a prefix tree. A node's id is higher than its parent's, and zero is the root. */
typedef uint32_t RawStackId;

typedef struct RawNode {
    RawFrame frame;
    uint64_t parent;
} RawNode;

typedef struct RawSample {
    int64_t time;
    int64_t weight;
    uint32_t count;
    WireId thread;
    RawStackId stack;
    WireId id; /* if it is no sample, but a stack that a start or a wait refers to */
    bool in_kernel;
} RawSample;

typedef struct RawTreeNode {
    WireId tree;
    uint32_t thread; /* a WireId, until the profile's threads are known */
    WireNode node;   /* settled */
} RawTreeNode;

typedef struct RawModule {
    Image *image;
    uint64_t bias;
    int32_t pid;
} RawModule;

typedef struct RawFunction {
    WireFunction wire;
    Definition definition; /* as the runtime gave it */
    const char *file;
    const char *language;
    Source *source; /* if it is in a file */
    WireId owner;   /* the process that defined it, once the end of a period has found that out */
} RawFunction;

typedef struct RawSymbol {
    WireSymbol wire;
    Definition definition;
} RawSymbol;

typedef struct RawBlob {
    Bytes bytes;
    size_t received;
} RawBlob;

typedef struct RawThread {
    WireThread wire;
    uint64_t pointer; /* these two are as in WireThreadPointer */
    uint64_t walkers;
    int64_t last_seen; /* the latest time at which it is known to have been alive */
    /* For a recording in periods: the CPU time since wire.cpu_clock that earlier ones have had. */
    int64_t earlier_cpu_time;
    bool starts_in_other_period;

    bool has_run_unknown_code; /* which has no unwind entry, and so may be generated */
} RawThread;

typedef struct RawProcess {
    WireProcess wire; /* zero until it is described */
    WireWalkerThread walker_thread;
    unsigned capabilities; /* that its runtimes have declared */
    CodeEvents code_events;
} RawProcess;

typedef struct RawExec {
    WireExec wire;
    uint32_t name;    /* of its program, without the folder; an id in Capture.strings */
    uint32_t program; /* an id in Capture.programs, until the period ends */
    bool is_script;
    bool is_matched;
} RawExec;

typedef struct RawRuntime {
    WireRuntime wire;
    const char *name;
    const char *version;
    const char *language;
} RawRuntime;

typedef struct RawInstruction {
    WireInstruction wire;
    const char *opcode;
    const char *operands;
} RawInstruction;

/* A warning that holds for as long as a process runs. */
typedef struct LastingWarning {
    uint64_t warning; /* its id in Capture.warnings */
    WireId process;   /* and those forked from it. If this is zero, `pid` counts */
    int32_t pid;
} LastingWarning;

typedef ARRAY(WireId) WireIds;

typedef struct Capture {
    /* By WireId, to RawThreads, RawModules and so on. */
    Interner threads;
    Interner modules;
    Interner functions;
    Interner blobs;
    Interner processes;
    Interner processes_by_pid; /* to WireIds */

    Interner stacks; /* its keys are RawNodes */
    ARRAY(RawSample) samples;
    ARRAY(WireRemainder) remainders;
    ARRAY(WireExit) exits;
    ARRAY(WireMark) marks;
    ARRAY(RawSymbol) symbols;
    ARRAY(RawTreeNode) tree_nodes;
    ARRAY(RawRuntime) runtimes;
    ARRAY(RawInstruction) instructions;
    ARRAY(RawExec) execs;
    Interner stacks_by_id; /* from the id of each RawSample that has one to its index */
    WireIds new_threads;   /* in the order of their arrival; the wall sampler empties it */
    WireIds threads_in_unknown_code; /* those that jit_files_poll has not seen yet */
    CodeLog code;
    MeasureLog measures;
    AllocationLog allocations;
    int64_t counted_cost; /* as in WireNodes */
    int64_t timed_cost;
    Interner warnings;
    Interner lasting_warnings; /* its keys are LastingWarnings */
    Interner programs; /* from each path that exec was called with to whether it is a script */
    bool is_command_a_script;
    Interner strings;
    Images images;
    Sources sources;
    int64_t cut_samples;
    int64_t broken_samples;
    int64_t damaged_lanes;

    Bytes *copies;         /* if not NULL, it gets each record that holds no stack */
    int64_t replayed_tick; /* the processor's clock when the records were drained, if not now */

    /* The last sample's frames, and the node of each: the next one shares most of them. */
    RawFrames frames;
    ARRAY(RawStackId) path;
} Capture;

void capture_init(Capture *capture);
void capture_free(Capture *capture);

/* A LaneSink. A malformed record is counted, and ends its lane. */
void capture_add_records(void *capture, const unsigned char *records, size_t size);

/* These two are for what the collector has read of a process itself. */
void capture_add_module(Capture *capture, const WireModule *module, const char *directory,
                        const char *path);

/* A sample, or with an `id` a stack alone. Its counts must be within their limits. */
void capture_add_sample(Capture *capture, WireId id, const WireSample *sample,
                        const WireNativeFrame *native);

/* Adds a sample whose stack the capture has already. */
void capture_restore_sample(Capture *capture, const RawSample *sample);

/* Adds a record to `capture->copies`. NULL ends its strings. */
void capture_copy(Capture *capture, WireType type, const void *body, size_t size,
                  const char *const *strings);

/* Says that a thread was alive at a time. */
void capture_note_alive(Capture *capture, WireId id, int64_t time);

/* The stack that has this id, or NULL. */
const RawSample *capture_stack(const Capture *capture, WireId id);

/* The stack that has `frame` called from `parent`. */
RawStackId capture_push(Capture *capture, RawStackId parent, const RawFrame *frame);

static inline const RawNode *capture_node(const Capture *capture, RawStackId stack) {
    return interner_key(&capture->stacks, stack);
}

/* The stack that has `capture->frames`. */
RawStackId capture_intern_frames(Capture *capture);

/* Fills `capture->frames` with those of a stack. */
void capture_list_frames(Capture *capture, RawStackId stack);

/* NULL unless all of it has come. */
const Bytes *capture_blob(const Capture *capture, WireId id);

/* NULL if it has not been described. */
const WireThread *capture_thread(const Capture *capture, WireId id);

/* The address space that a thread runs in, or NULL. */
RawProcess *capture_process_of(const Capture *capture, WireId thread);

/* Takes printf's arguments. A warning is kept once, however often it comes. */
#define CAPTURE_WARN(capture, ...) interner_format(&(capture)->warnings, __VA_ARGS__)

/*
 * A warning is for its period alone. This gives one that is repeated in each later period that a
 * process runs in. The process is as in LastingWarning.
 */
void capture_keep_warning(Capture *capture, const char *warning, WireId process, pid_t pid);
