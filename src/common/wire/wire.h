/*
 * The shared memory between every recorded process and the collector.
 *
 * One file holds a header and a row of lanes. A writer takes any idle lane that has room, appends
 * a record, publishes the new length and lets go; the collector empties a lane the same way. Nobody
 * waits, and a process that dies holding a lane costs that lane and none of its finished records.
 * Records can therefore be read in any order, and refer to each other by ids from one counter.
 *
 * The header and lanes are private to one build. The records are not: seam_save stores them
 * (wire/library_file.h). So a kind of record keeps its number and its fields their meaning. A new
 * kind can be added at any time, because a record has its size and a reader skips unknown kinds.
 */
#pragma once

#include <seam/runtime.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names the file. The recorder takes it out of the environment as it starts. */
#define WIRE_VARIABLE "SEAM_RECORDING"
#define WIRE_MAGIC UINT64_C(0x317269576d616553)

enum {
    WIRE_LANE_SIZE = 64 << 10,
    WIRE_MAX_LANES = 1000,
    WIRE_SIZE = (1 + WIRE_MAX_LANES) * WIRE_LANE_SIZE, /* the header takes the first lane's place */
    WIRE_ALIGNMENT = 8,
    WIRE_MAX_FRAMES = 1024, /* of each kind in a sample; both kinds together fit a lane */
    WIRE_MAX_SOURCE = 1 << 20,
    WIRE_MAX_BLOB = 16 << 20,
    WIRE_MAX_BUILD_ID = 32,
    WIRE_MAX_REQUESTS = 24,
    WIRE_MAX_HALVINGS = 16,       /* a sample a minute, at the usual rate */
    WIRE_THREAD_NAME_SIZE = 16,   /* the kernel's TASK_COMM_LEN */
    WIRE_RUNTIME_NAME_SIZE = 256, /* of the name that a runtime gives a thread */
};

typedef uint32_t WireId;

typedef enum WireTimer {
    WIRE_TIMER_NONE = 0,
    WIRE_TIMER_PERF = 1,
    WIRE_TIMER_POSIX = 2,
    WIRE_TIMER_PUT_OFF =
        4,                /* the POSIX timer, until its first tick shows that perf's is worth it */
    WIRE_TIMER_PTRACE = 8 /* the command stops the thread */
} WireTimer;

/* Asks a process's walker thread (record/walker_thread.h) for the stack of one of its blocked
 * threads.
 */
typedef struct WireRequest {
    _Atomic WireId process; /* set last, and cleared by the walker thread that takes it */
    WireId stack;           /* the id to give the answer */
    WireId thread;
    int32_t tid;
    int64_t cpu_clock; /* the thread's; if it has moved, the rest no longer holds */
    uint64_t thread_pointer;
    uint64_t sp;
    uint64_t pc;
} WireRequest;

/* Walker threads wait on WireHeader.requests_made, each for its own bit. */
static inline uint32_t wire_request_bit(WireId process) {
    return UINT32_C(1) << process % 31;
}

typedef struct WireLane {
    _Alignas(64) atomic_uint busy;
    atomic_uint used;  /* bytes of whole records */
    atomic_int holder; /* the process that keeps a call tree here; if it dies, the lane is free */
} WireLane;

typedef struct WireHeader {
    uint64_t magic;
    int64_t period; /* nanoseconds of CPU time between samples */
    uint32_t timer; /* the WireTimer to try first */
    uint32_t wants_calls;
    uint32_t wants_wall;
    uint32_t wants_allocations;
    uint32_t wants_arguments;
    atomic_uint lost_allocations; /* records of them or of their frees that found no room */
    atomic_uint lane_count;       /* lanes that have memory reserved behind them */
    atomic_uint closed;           /* the collector has gone */
    atomic_uint halvings;         /* of the rate, to keep a long recording small */
    atomic_uint last_id;
    atomic_uint lost_code; /* loads, moves and unloads that found no room */
    _Atomic uint64_t lost_samples;
    _Atomic int64_t lost_time;
    _Atomic int64_t recorder_time; /* the CPU time of walker threads, which no sample has */
    _Atomic uint64_t loader_cache; /* a LoaderCache, which all processes share */
    atomic_uint requests_made;
    WireRequest requests[WIRE_MAX_REQUESTS];
    _Atomic uint64_t cache_salt; /* the collector changes it to empty every cache of handles */
    WireLane lanes[WIRE_MAX_LANES];
} WireHeader;

_Static_assert(sizeof(WireHeader) <= WIRE_LANE_SIZE, "the header must fit before the first lane");

static inline unsigned char *wire_lane_bytes(WireHeader *header, uint32_t lane) {
    return (unsigned char *)header + (size_t)(1 + lane) * WIRE_LANE_SIZE;
}

static inline bool wire_lane_try_take(WireLane *lane) {
    return !atomic_exchange_explicit(&lane->busy, 1, memory_order_acquire);
}

static inline void wire_lane_release(WireLane *lane, uint32_t used) {
    atomic_store_explicit(&lane->used, used, memory_order_release);
    atomic_store_explicit(&lane->busy, 0, memory_order_release);
}

typedef enum WireType {
    WIRE_THREAD,
    WIRE_SAMPLE,
    WIRE_REMAINDER,
    WIRE_MODULE,
    WIRE_FUNCTION,
    WIRE_BLOB,
    WIRE_MARK,
    WIRE_WARNING,
    WIRE_EXEC, /* wire/processes.h */

    WIRE_NODES, /* wire/nodes.h */
    WIRE_PROCESS,
    WIRE_RUNTIME,
    WIRE_INSTRUCTION,
    WIRE_MEASURE,
    WIRE_CODE_LOAD, /* wire/code.h */
    WIRE_CODE_CHANGE,
    WIRE_SYMBOL,
    WIRE_SOURCE_FOLDER, /* strings: the working directory, and a path from there */
    WIRE_STACK,         /* wire/processes.h */
    WIRE_WALKER_THREAD,
    WIRE_THREAD_POINTER,
    WIRE_ALLOCATION, /* wire/allocations.h */
    WIRE_FREE,
    WIRE_LOADS, /* wire/loads.h */
    WIRE_PROCESS_WARNING,
    WIRE_EXIT, /* wire/processes.h */
    WIRE_EARLIER_PERIODS,
    WIRE_ARGUMENTS,   /* wire/arguments.h */
    WIRE_SCRIPT_TEXT, /* a WireBlob that --no-source keeps out of the recovery file */
    WIRE_THREAD_NAME,
    WIRE_EARLIER_COUNTS, /* wire/nodes.h */
    WIRE_TYPE_COUNT
} WireType;

/* Starts each record. A record's struct follows, then its strings, each ended by a zero byte. */
typedef struct WireRecord {
    uint32_t type;
    uint32_t size; /* with this head and the padding up to WIRE_ALIGNMENT */
} WireRecord;

static inline uint32_t wire_record_size(size_t body_size) {
    return (sizeof(WireRecord) + body_size + WIRE_ALIGNMENT - 1) / WIRE_ALIGNMENT * WIRE_ALIGNMENT;
}

/* Two values of WireNativeFrame.function_offset that are no offsets. */
#define WIRE_NO_FUNCTION UINT32_MAX
#define WIRE_SIGNAL_FRAME (UINT32_MAX - 1)

typedef struct WireNativeFrame {
    uint64_t pc;
    WireId module;            /* zero outside every module */
    uint32_t function_offset; /* from the start of the function to pc */
} WireNativeFrame;

typedef struct WireScriptFrame {
    WireId function;
    uint32_t line;
    uint32_t offset;
    uint32_t host; /* index of the native frame that runs it */
} WireScriptFrame;

typedef enum WireOrigin { WIRE_BY_EXEC, WIRE_BY_FORK, WIRE_BY_THREAD, WIRE_BY_LIBRARY } WireOrigin;

/* Sent when a thread starts, and again when its name has changed. */
typedef struct WireThread {
    WireId id;
    uint32_t revision; /* the highest holds the current name */
    int32_t pid;
    int32_t tid;
    uint32_t origin;
    uint32_t timer;
    int64_t time;      /* CLOCK_MONOTONIC at its start */
    int64_t cpu_clock; /* CPU time used before then, which carries over an exec */
    WireNativeFrame routine;
    char name[WIRE_THREAD_NAME_SIZE];
} WireThread;

/* String: the name that a runtime has for the thread. WireThread has the kernel's. */
typedef struct WireThreadName {
    WireId thread;
    WireId id; /* the highest is the latest */
} WireThreadName;

/* Native frames follow, then script frames, both innermost first. Unsampled time has none. */
typedef struct WireSample {
    WireId thread;
    uint16_t native_count;
    uint16_t script_count;
    uint16_t native_cut; /* if not zero, frames are missing just inside the one at this index */
    uint16_t script_cut;
    uint8_t in_kernel;
    uint8_t whole; /* unwinding reached the start of the thread */
    int64_t time;
    int64_t weight; /* nanoseconds of CPU time */
    int64_t count;  /* of samples: a process that keeps its own adds equal ones up */
} WireSample;

static inline size_t wire_frames_size(const WireSample *sample) {
    return sample->native_count * sizeof(WireNativeFrame) +
           sample->script_count * sizeof(WireScriptFrame);
}

/* It follows a sample's frames if the record has room for it. Zero in a field is none. */
typedef struct WireLinks {
    WireId task;   /* what the thread was working on, such as a coroutine or a request */
    WireId parent; /* a WireStack that is the logical caller of the outermost frame */
} WireLinks;

/* The time of a thread's ticks that no sample has carried, sent when it exits or calls exec. */
typedef struct WireRemainder {
    int64_t time;
    WireId thread;
    uint32_t before_exec;
    int64_t cpu_clock;
    int64_t user;
    int64_t kernel;
} WireRemainder;

/* Strings: the working directory, the path. */
typedef struct WireModule {
    WireId id;
    int32_t pid;
    uint8_t is_program;
    uint8_t is_vdso;
    uint8_t is_recorder;
    uint16_t machine; /* ELF's number for its processor. Zero, in older files, is x86-64 */
    uint64_t bias;    /* added to the file's addresses */
    /* These tell the file from a later one at its path, if it has no build id. */
    int64_t file_size;
    int64_t modified;
    uint32_t build_id_size;
    uint8_t build_id[WIRE_MAX_BUILD_ID];
} WireModule;

/*
 * Strings: name, prefix, separator, file, language, parameters, the working directory, and that
 * directory when the process started.
 */
typedef struct WireFunction {
    WireId id;
    WireId source;
    uint32_t line;
    uint32_t last_line;
    uint32_t variant;
    uint8_t is_scope;  /* which its name alone identifies */
    uint8_t is_cached; /* as in SeamFunctionInfo */
    uint16_t layer;    /* of a scope: that of its samples, or NATIVE to leave them as they are */
    WireNativeFrame native;
} WireFunction;

/* A script's text is UTF-8, unless it starts with one of these, which UTF-8 never has. */
#define WIRE_TEXT_IN_LATIN1 "\xff\xff"
#define WIRE_TEXT_IN_UTF16 "\xff\xfe"
enum { WIRE_TEXT_MARK_SIZE = 2 };

/* One piece, which follows, of something too long for a record: a script's text, or code. */
typedef struct WireBlob {
    WireId id;
    uint32_t total_length;
    uint32_t offset;
    uint32_t length;
} WireBlob;

typedef struct WireMark {
    WireId module;
    uint32_t layer;
    uint64_t start;
    uint64_t end;
} WireMark;

/* Strings: name, prefix, separator. */
typedef struct WireSymbol {
    WireId module;
    uint16_t layer;
    uint16_t is_builtin;
    uint64_t start;
} WireSymbol;

/* An address space: a process from its start or its exec on. Its threads start no earlier. */
typedef struct WireProcess {
    WireId id;
    WireId forked_from; /* zero after an exec */
    WireId fork_stack;  /* a WireStack of the parent's, or zero */
    int32_t pid;
    int32_t parent_pid;
    int64_t time;
} WireProcess;

/* Strings: name, version, language. */
typedef struct WireRuntime {
    WireId id; /* the highest is the latest */
    WireId module;
    WireId process;
    uint16_t is_shell; /* only release 0.2 set it. It means SEAM_SHELL */
    uint16_t capabilities;
} WireRuntime;

static inline unsigned wire_capabilities(const WireRuntime *runtime) {
    return runtime->is_shell ? SEAM_SHELL : runtime->capabilities;
}

/* Strings: opcode, operands. */
typedef struct WireInstruction {
    WireId function;
    uint32_t offset;
    uint32_t line;
} WireInstruction;

/* String: its name. The rest is as in SeamMeasure, but a call tree's phases are in ticks. */
typedef struct WireMeasure {
    WireId thread;   /* zero if it is not sampled */
    WireId function; /* if a call tree counts it under this: it is then only for the timeline */
    uint32_t kind;
    uint32_t layer;
    int64_t time;
    int64_t value;
    int64_t count; /* zero once it has been cleared */
} WireMeasure;

/* WIRE_WARNING has one string. So has this, which holds for as long as its process runs. */
typedef struct WireProcessWarning {
    WireId process; /* and those forked from it. If this is zero, `pid` counts */
    int32_t pid;
} WireProcessWarning;

/* The collector makes this for each thread that it carries over to a new period. */
typedef struct WireEarlierPeriods {
    WireId thread;
    uint32_t has_start; /* they have the thread's start */
    int64_t cpu_time;   /* that they have had, since its `cpu_clock` */
    int64_t last_seen;
} WireEarlierPeriods;
