/*
 * The one model between all inputs and outputs. src/formats/profile.proto says what each field
 * means. Rows are numbered from 1; row 0 of each table is blank, and id 0 means none or unknown.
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

enum { LAYER_COUNT = SEAM_LAYER_WAIT + 1 };

/* Analyses walk each sampled stack to its root, so this bounds their time. */
enum { PROFILE_MAX_DEPTH = 16384 };

/* The rows that ProfileBuilder interns have no padding. */

typedef struct Module {
    StringId path;
    StringId build_id;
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

typedef struct Location {
    uint64_t address;
    FunctionId function;
    StringId file;
    uint32_t line;
    uint32_t bytecode; /* the offset plus one */
    uint32_t layer;
    uint16_t is_inlined;
    uint16_t is_internal;
} Location;

typedef struct Stack {
    StackId parent;
    LocationId location;
} Stack;

typedef struct ProfileThread {
    uint32_t pid;
    uint32_t tid;
    StringId name;
} ProfileThread;

typedef struct SourceLine {
    StringId file;
    uint32_t line;
    StringId text;
} SourceLine;

typedef struct Entry {
    int64_t time;
    int64_t value;
    ThreadId thread;
    StackId stack;
    uint32_t samples;
} Entry;

typedef struct Dataset {
    StringId metric;
    StringId unit;
    ARRAY(Entry) entries;
} Dataset;

typedef enum MeasureKind {
    MEASURE_COUNTER,
    MEASURE_EVENT,
    MEASURE_GAUGE,
    MEASURE_FACT,
    MEASURE_PHASE,
    MEASURE_KIND_COUNT
} MeasureKind;

typedef struct Measure {
    StringId name;
    uint32_t kind;
    int64_t count;
    int64_t total;
    int64_t largest;
    int64_t last;
} Measure;

typedef ARRAY(StringId) StringIds;

typedef struct Recording {
    StringIds command;
    StringIds warnings;
    int64_t start_time;
    int64_t duration;
    int64_t cpu_time;
    uint32_t exit_code;
    uint32_t exit_signal;
    uint32_t requested_rate;
    StringId timer;
    int64_t lost_samples;
    int64_t lost_time;
    int64_t cut_samples;
    int64_t broken_samples;
    int64_t counted_probe_cost;
    int64_t timed_probe_cost;
    int64_t is_unfinished;
} Recording;

typedef struct Profile {
    Interner strings;
    ARRAY(Module) modules;
    ARRAY(Function) functions;
    ARRAY(Location) locations;
    ARRAY(Stack) stacks;
    ARRAY(ProfileThread) threads;
    ARRAY(SourceLine) source; /* by file and line, with no blank row */
    ARRAY(Measure) measures;  /* no blank row */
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

/* The dataset of a metric, or NULL. */
const Dataset *profile_dataset(const Profile *profile, const char *metric);

/* The text of a line, or NULL if the profile does not hold it. */
const char *profile_source(const Profile *profile, StringId file, uint32_t line);

/* The order of Profile.source. */
ArrayComparison source_line_compare;

/* Checks all that analyses rely on. Every reader calls it. */
bool profile_validate(const Profile *profile, Error *error);

const char *layer_name(uint32_t layer);
