/*
 * Ruby reads the process's CPU clock before and after each step of its collector, for
 * GC.total_time. The adapter listens to that. Ruby's own hooks for these events would put every
 * allocation on a slow path, and in some releases they crash a program that uses Ractors.
 */
#include "collections.h"

#include <time.h>

#include "kit/hooks.h"
#include "kit/measures.h"
#include "kit/warnings.h"

static struct {
    int (*is_collecting)(void);
    size_t (*count)(void);
    uintptr_t (*latest_info)(uintptr_t key);
} api;
static uintptr_t major_by; /* the Symbol */
static bool is_within;     /* whether a step reads the clock before it ends, or just after */

/* Only one step runs at a time. */
static THREAD_LOCAL int64_t start_time;
static size_t collection_count;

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

/* A step's first reading goes into the collector's own struct, and all others onto the stack. */
static void notice_reading(const struct timespec *time) {
    enum { NEARBY = 4096 };
    static atomic_bool has_warned;
    if ((uintptr_t)time - (uintptr_t)__builtin_frame_address(0) > NEARBY) {
        start_time = seam_now();
    } else if (start_time && (is_within || !api.is_collecting())) {
        measure_collection(name_step(), start_time);
        start_time = 0;
    } else if (is_within && collection_count > 0 && api.is_collecting()) {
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

void ruby_watch_collections(const SeamModule *module, const Ruby *ruby) {
    void *unused = NULL;
    is_within = ruby->layout.release >= 303;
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
