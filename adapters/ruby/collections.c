/*
 * Ruby reads the process's CPU clock before and after each step of its collector, for
 * GC.total_time. The adapter listens to that. Ruby's own hooks for these events would put every
 * allocation on a slow path, and in some releases they crash a program that uses Ractors.
 */
#include "collections.h"

#include <time.h>

#include "kit/cache.h"
#include "kit/hooks.h"
#include "kit/measures.h"
#include "kit/warnings.h"

enum { BACKTRACE_LENGTH = 12 }; /* more frames than lie between the collector and the clock */

typedef struct Backtrace {
    SeamNativeFrame frames[BACKTRACE_LENGTH];
    size_t count;
} Backtrace;

static Vm vm;
static struct {
    int (*is_collecting)(void);
    size_t (*count)(void);
    uintptr_t (*latest_info)(uintptr_t key);
} api;
static uintptr_t major_by; /* the Symbol */

/* Only one step runs at a time. */
static THREAD_LOCAL int64_t start_time;
static Backtrace at_start; /* empty unless the collector is being looked for */
static size_t step_count;
static size_t collection_count;

static void keep_backtrace(SeamWalk *walk, void *context) {
    Backtrace *backtrace = context;
    backtrace->count =
        walk->native_count < BACKTRACE_LENGTH ? walk->native_count : BACKTRACE_LENGTH;
    memcpy(backtrace->frames, walk->native, backtrace->count * sizeof *backtrace->frames);
}

/* The collector is the innermost call that has lasted through the step. */
static void mark_collector(void) {
    Backtrace now;
    seam_walk_here(keep_backtrace, &now);
    for (size_t i = 1; i < at_start.count; i++) {
        const SeamNativeFrame *caller = &at_start.frames[i];
        const uintptr_t function = caller[-1].function;
        for (size_t j = 1; j < now.count && vm_has_code(&vm, function); j++) {
            if (now.frames[j].sp == caller->sp && now.frames[j].pc == caller->pc) {
                CACHED(KEY(function, 'g'), (mark_function(function, SEAM_LAYER_GC), 1));
                return;
            }
        }
    }
}

/* The collector has a few entry points, and some are rare. Looking takes some microseconds. */
static void begin_step(void) {
    enum { EARLY_STEPS = 256, THEN_EVERY = 7 };
    at_start.count = 0;
    if (++step_count < EARLY_STEPS || step_count % THEN_EVERY == 0) {
        seam_walk_here(keep_backtrace, &at_start);
    }
    start_time = seam_now();
}

/* Most collections go on in later steps, which mark or sweep a part of the heap. */
static const char *name_step(void) {
    enum { LARGEST_CONSTANT = 0xff }; /* such as nil, which differs between releases */
    const size_t before = collection_count;
    collection_count = api.count();
    const bool is_first = collection_count != before;
    if (!major_by) {
        return is_first ? "collection" : "collection, later step";
    }
    if (api.latest_info(major_by) > LARGEST_CONSTANT) {
        return is_first ? "major" : "major, later step";
    }
    return is_first ? "minor" : "minor, later step";
}

static void end_step(void) {
    measure_collection(name_step(), start_time);
    start_time = 0;
    if (at_start.count > 0) {
        mark_collector();
    }
}

/*
 * A step's first reading goes into the collector's own struct, and all others onto the stack.
 * Before 3.3 the last one comes just after the step, and from then on just within it.
 */
static void notice_reading(const struct timespec *time) {
    enum { NEARBY = 4096 };
    static atomic_bool has_warned;
    const bool is_within = vm.ruby->layout.release >= 303;
    if ((uintptr_t)time - (uintptr_t)__builtin_frame_address(0) > NEARBY) {
        begin_step();
    } else if (start_time && (is_within || !api.is_collecting())) {
        end_step();
    } else if (is_within && step_count > 0 && api.is_collecting()) {
        warn_once(&has_warned, "Ruby's collections have too little time in the VM report: Seam "
                               "cannot time them while GC::Profiler is on.");
    }
}

static int read_clock(clockid_t clock, struct timespec *time) {
    if (clock == CLOCK_PROCESS_CPUTIME_ID) {
        notice_reading(time);
    }
    return clock_gettime(clock, time);
}

void ruby_watch_collections(const SeamModule *module, Ruby *ruby) {
    void *unused = NULL;
    vm.ruby = ruby;
    if (!module_look_up(module, &api.is_collecting, "rb_during_gc") ||
        !module_look_up(module, &api.count, "rb_gc_count") ||
        !seam_module_redirect(module, "clock_gettime", (void *)read_clock, &unused)) {
        seam_warn("Ruby's collections are not timed: this build refused Seam's hook.");
    }
}

/* The first call makes Symbols, which the collector must not. Other collectors have other keys. */
void ruby_tell_collections_apart(const SeamModule *module) {
    bool (*has_other_collector)(void) = seam_module_symbol(module, "rb_gc_modular_gc_loaded_p");
    uintptr_t (*intern)(const char *name) = seam_module_symbol(module, "rb_intern");
    uintptr_t (*to_symbol)(uintptr_t id) = seam_module_symbol(module, "rb_id2sym");
    if (intern && to_symbol && !(has_other_collector && has_other_collector()) &&
        module_look_up(module, &api.latest_info, "rb_gc_latest_gc_info")) {
        const uintptr_t key = to_symbol(intern("major_by"));
        api.latest_info(key);
        major_by = key;
    }
}
