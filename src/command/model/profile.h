/*
 * The one model between all inputs and outputs. src/command/formats/store/profile.proto says what
 * each field means. Rows are numbered from 1; row 0 of each table is blank, and id 0 means none or
 * unknown.
 */
#pragma once

#include <seam/runtime.h>

#include "base/error.h"
#include "base/interner.h"

typedef uint32_t StringId;
typedef uint32_t ModuleId;
typedef uint32_t FunctionId;
typedef uint32_t LocationId;
typedef uint32_t StackId;
typedef uint32_t ThreadId;
typedef uint32_t CodeId;

enum { LAYER_COUNT = SEAM_LAYER_WAIT + 1 };

/* Analyses walk each sampled stack to its root, so this bounds their time. */
enum { PROFILE_MAX_DEPTH = 16384 };

/* A metric has a few. Merging searches them, so this bounds its time. */
enum { PROFILE_MAX_BALANCES = 1024 };

/* The rows that ProfileBuilder interns have no padding. */

typedef struct Module {
    StringId path;
    StringId build_id;
    /* These two are for imported files, and are not saved. */
    uint64_t inode;       /* where there is no build id */
    uint64_t is_relative; /* addresses count from its first segment, and not in its file */
} Module;

typedef struct Function {
    uint64_t address;
    StringId name;
    StringId prefix;
    StringId separator;
    StringId signature;
    StringId file;
    uint32_t line;
    uint32_t last_line;
    uint32_t variant;
    ModuleId module;
    uint32_t layer;
} Function;

/* What becomes of a frame unless the VM's own are asked for. */
typedef enum Fold {
    FOLD_NONE,
    FOLD_INTERNAL, /* it folds into the frame above it, if there is one */
    FOLD_STARTUP   /* it is left out even at the root. Each entry's stack has another frame */
} Fold;

typedef struct Location {
    uint64_t address;
    FunctionId function;
    StringId file;
    uint32_t line;
    uint32_t bytecode; /* the offset plus one */
    uint32_t layer;
    CodeId code;
    uint32_t is_inlined;
    uint32_t is_internal; /* a Fold */
} Location;

typedef struct Code {
    uint64_t address;
    uint32_t size;
    FunctionId function;
    ModuleId module;
    StringId tier;
} Code;

typedef struct CodeExcerpt {
    CodeId code;
    uint32_t offset;
    uint32_t size;
    uint32_t start;
} CodeExcerpt;

typedef struct CodeOrigin {
    CodeId code;
    uint32_t offset;
    FunctionId function;
    StringId file;
    uint32_t line;
    uint32_t bytecode; /* the offset plus one */
} CodeOrigin;

typedef struct CodeTarget {
    CodeId code;
    uint32_t offset;
    StringId name;
} CodeTarget;

typedef struct Instruction {
    FunctionId function;
    uint32_t offset;
    uint32_t line;
    StringId opcode;
    StringId operands;
} Instruction;

typedef struct Stack {
    StackId parent;
    LocationId location;
} Stack;

typedef struct ProfileThread {
    uint32_t pid;
    uint32_t tid;
    StringId name;
    StringId kernel_name;
} ProfileThread;

typedef struct SourceLine {
    StringId file;
    uint32_t line;
    StringId text;
} SourceLine;

/* The frames that stand for CPU time which has no stack. */
#define PROFILE_STARTUP "(startup)"
#define PROFILE_EXIT "(exit)"
#define PROFILE_UNSAMPLED "(unsampled)"

/* In the metric `task`, the hidden last frame of a task that has only idled. */
#define PROFILE_IDLE_TASK "(idle)"

typedef struct Entry {
    int64_t time;
    int64_t value;
    ThreadId thread;
    StackId stack;
    uint32_t samples;
} Entry;

/* The calls from one line to one function, and their inclusive cost. */
typedef struct Edge {
    int64_t value;
    int64_t calls;
    ThreadId thread;
    LocationId site;
    FunctionId callee;
} Edge;

/* A function's inclusive cost, where a graph's file gives it. Edges only bound it in a cycle. */
typedef struct Total {
    int64_t value;
    ThreadId thread;
    FunctionId function;
} Total;

typedef enum Shape {
    SHAPE_STACKS,
    SHAPE_GRAPH,     /* the entries are self costs, on stacks of one frame, and there are edges */
    SHAPE_ESTIMATED, /* a graph whose self costs are spread over estimated stacks */
    SHAPE_COUNT
} Shape;

typedef struct Dataset {
    StringId metric;
    StringId unit;
    uint32_t shape;
    ARRAY(Entry) entries;
    ARRAY(Edge) edges;
    ARRAY(Total) totals;
} Dataset;

void dataset_free(Dataset *dataset);

enum { MEASURE_KIND_COUNT = SEAM_MEASURE_PHASE + 1 };

typedef struct Measure {
    StringId name;
    uint32_t kind;
    uint32_t layer;
    int64_t count;
    int64_t total;
    int64_t largest;
    int64_t first;
    int64_t last;
} Measure;

typedef struct Moment {
    int64_t time;
    int64_t value;
    uint32_t measure; /* an index of Profile.measures */
    ThreadId thread;
} Moment;

typedef struct Runtime {
    StringId name;
    StringId version;
    StringId path;
} Runtime;

typedef struct Process {
    int64_t start;
    int64_t duration;
    int64_t cpu_time;
    uint32_t pid;
    uint32_t parent_pid;
    StringId command;
    StringId arguments;
} Process;

/* A metric's total beside one that is known another way. */
typedef struct Balance {
    int64_t measured;
    int64_t expected;
    int64_t noise;
    StringId metric;
    StringId source;
    StringId cause;
    uint32_t is_lower_bound;
} Balance;

static inline bool balance_holds(const Balance *balance) {
    const int64_t shortfall = balance->expected - balance->measured;
    return shortfall <= balance->noise && (balance->is_lower_bound || -shortfall <= balance->noise);
}

typedef ARRAY(StringId) StringIds;

typedef struct Recording {
    StringIds command;
    StringIds warnings;
    StringIds labels;
    int64_t start_time;
    int64_t duration;
    int64_t cpu_time;
    uint32_t exit_code;
    uint32_t exit_signal;
    uint32_t requested_rate;
    uint32_t attached_pid;
    StringId timer;
    StringId origin;
    StringId directory;
    int64_t lost_samples;
    int64_t lost_time;
    int64_t recorder_time;
    int64_t cut_samples;
    int64_t broken_samples;
    int64_t counted_probe_cost;
    int64_t timed_probe_cost;
    int64_t is_unfinished;
    int64_t machine;
    int64_t peak_memory;
    int64_t minor_faults;
    int64_t major_faults;
    int64_t voluntary_switches;
    int64_t forced_switches;
    int64_t queue_ratio;
} Recording;

typedef struct Profile {
    Interner strings;
    ARRAY(Module) modules;
    ARRAY(Function) functions;
    ARRAY(Location) locations;
    ARRAY(Stack) stacks;
    ARRAY(ProfileThread) threads;
    ARRAY(Code) codes;
    /* These have no blank row. */
    ARRAY(SourceLine) source;         /* by file and line */
    ARRAY(Instruction) instructions;  /* by function and offset */
    ARRAY(CodeExcerpt) code_excerpts; /* by code and offset */
    ARRAY(CodeOrigin) code_places;    /* likewise */
    ARRAY(CodeTarget) code_targets;   /* likewise */
    ARRAY(Measure) measures;
    ARRAY(Moment) moments; /* by time */
    ARRAY(Runtime) runtimes;
    ARRAY(Process) processes;
    ARRAY(Balance) balances;
    Bytes machine_code;
    ARRAY(Dataset) datasets;
    Recording recording;
} Profile;

void profile_init(Profile *profile);
void profile_free(Profile *profile);

/* NULL and the empty string are id 0. */
StringId profile_add_string(Profile *profile, const char *text);

static inline const char *profile_string(const Profile *profile, StringId id) {
    return id ? interner_key(&profile->strings, id) : "";
}

static inline const Location *profile_leaf(const Profile *profile, StackId stack) {
    return &profile->locations.items[profile->stacks.items[stack].location];
}

/* Whether a stack's innermost frame is hidden unless the VM's own are asked for. */
static inline bool profile_folds_leaf(const Profile *profile, StackId stack) {
    const Fold fold = profile_leaf(profile, stack)->is_internal;
    return fold == FOLD_STARTUP || (fold != FOLD_NONE && profile->stacks.items[stack].parent);
}

static inline FunctionId profile_caller(const Profile *profile, const Edge *edge) {
    return profile->locations.items[edge->site].function;
}

static inline bool thread_is_first_of_process(const ProfileThread *thread) {
    return thread->tid == thread->pid;
}

/* What the kernel calls a thread. For a process's first, that is usually its program's name. */
static inline StringId thread_kernel_name(const ProfileThread *thread) {
    return thread->kernel_name ? thread->kernel_name : thread->name;
}

/* The dataset of a metric, or NULL. */
const Dataset *profile_dataset(const Profile *profile, const char *metric);

/* The text of a line, or NULL if the profile does not hold it. */
const char *profile_source(const Profile *profile, StringId file, uint32_t line);

/* The order of Profile.source. */
ArrayComparison source_line_compare;

/* The order of Profile.instructions. */
ArrayComparison instruction_compare;

/* The order of Profile.code_excerpts, code_places and code_targets, whose rows start alike. */
ArrayComparison code_offset_compare;

/* Checks all that analyses rely on. Every reader calls it. */
bool profile_validate(const Profile *profile, Error *error);

const char *layer_name(uint32_t layer);

/*
 * For pictures, as "#rrggbb". All take black text, and they differ to each kind of colour
 * blindness.
 */
const char *layer_color(uint32_t layer);

static inline bool unit_is_time(const char *unit) {
    return strcmp(unit, "nanoseconds") == 0;
}

/* Counts that have fractions are held in "thousandths" or "millionths": 3 or 6 decimals. */
const char *unit_with_decimals(int decimals);

/* Zero for any other unit. */
int unit_decimals(const char *unit);
