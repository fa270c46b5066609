/*
 * Nothing here sets a flag of V8's: flags are part of the hash that guards its code caches, so one
 * more would make a program's own caches be rejected.
 */
#include "isolates.h"

#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>

#include "allocations.h"
#include "kit/hooks.h"
#include "kit/measures.h"
#include "kit/memory.h"
#include "spaces.h"
#include "worker_names.h"

typedef void CollectionCallback(Isolate *isolate, int type, int flags);
typedef void RangeGetter(Isolate *isolate, uintptr_t *start, size_t *length);

/* v8::HeapStatistics, with room for the fields that follow. */
typedef struct HeapStatistics {
    size_t total;
    size_t executable;
    size_t physical;
    size_t available;
    size_t used;
    size_t others[32];
} HeapStatistics;

/* Members of v8::Isolate, which take it as C takes a first argument. */
static struct {
    Isolate *(*current)(void);
    RangeGetter *get_code_range;
    RangeGetter *get_builtins;
    void (*get_heap_statistics)(Isolate *, HeapStatistics *);
    void (*before_collections)(Isolate *, CollectionCallback *, int types);
    void (*after_collections)(Isolate *, CollectionCallback *, int types);
    void (*before_calls)(Isolate *, void (*)(Isolate *));
    void (*set_event_logger)(Isolate *, void (*)(const char *name, int status));
    void (*set_histogram_maker)(Isolate *, void *(*)(const char *name, int, int, size_t));
    void (*set_histogram_adder)(Isolate *, void (*)(void *histogram, int sample));
    /* Optional, and internal. */
    uintptr_t (*current_builtins)(void);
    uintptr_t notify_deoptimized;
} api;

/* The bits of v8::GCType that are pauses of the collector, from the lowest. */
static const char *const collections[] = {"scavenge", "minor mark-sweep", "mark-compact"};
enum { SCAVENGE = 1, COLLECTION_KINDS = COUNT(collections) };

static THREAD_LOCAL struct {
    Isolate *isolate;
    bool is_first;
    bool has_run;
    int64_t collection_start[COLLECTION_KINDS];
} thread;

/* ---- Collections ---- */

static void measure_heap(Isolate *isolate) {
    HeapStatistics heap = {0};
    api.get_heap_statistics(isolate, &heap);
    const bool is_main = thread.is_first;
    measure_gauge(is_main ? "heap bytes" : "worker heap bytes", (int64_t)heap.total);
    measure_gauge(is_main ? "used heap bytes" : "worker used heap bytes", (int64_t)heap.used);
    measure_gauge(is_main ? "code space bytes" : "worker code space bytes",
                  (int64_t)heap.executable);
}

static void start_collection(Isolate *isolate, int type, int flags) {
    (void)isolate, (void)flags;
    if (type != SCAVENGE) {
        node_allocations_check();
    }
    thread.collection_start[__builtin_ctz(type)] = seam_now();
}

static void end_collection(Isolate *isolate, int type, int flags) {
    (void)flags;
    const int kind = __builtin_ctz(type);
    measure_collection(collections[kind], thread.collection_start[kind]);
    measure_heap(isolate);
}

/* ---- Compilations ---- */

/* V8 adds one sample to each of these histograms for each job that it finishes. */
static void *make_histogram(const char *name, int least, int most, size_t buckets) {
    static const char *const events[][2] = {
        {"V8.CompileScriptMicroSeconds", "script compilations"},
        {"V8.MaglevOptimizeTotalTime", "Maglev compilations"},
        {"V8.TurboFanOptimizeTotalTime", "TurboFan compilations"},
        {"V8.TurboFanOptimizeForOnStackReplacementTotalTime", "TurboFan compilations"},
    };
    (void)least, (void)most, (void)buckets;
    for (size_t i = 0; i < COUNT(events); i++) {
        if (strcmp(name, events[i][0]) == 0) {
            return (void *)events[i][1];
        }
    }
    return NULL;
}

static void add_to_histogram(void *event, int sample) {
    (void)sample;
    measure_event(event);
}

/* The same event is logged when code is thrown away, by other functions than this one. */
static void count_deoptimization(SeamWalk *walk, void *context) {
    for (size_t i = 0; i < walk->native_count; i++) {
        if (walk->native[i].function == api.notify_deoptimized) {
            *(int *)context += 1;
        }
    }
}

static void log_event(const char *name, int status) {
    enum { STARTS = 0 };
    static THREAD_LOCAL int depth;
    if (strcmp(name, "V8.DeoptimizeCode") != 0) {
        return;
    }
    depth += status == STARTS ? 1 : -1;
    int count = 0;
    if (status == STARTS && depth == 1) {
        seam_walk_here(count_deoptimization, &count);
    }
    if (count > 0) {
        measure_event("deoptimizations");
    }
}

/* ---- An isolate's start ---- */

static V8Process *process;

static V8Range get_range(RangeGetter *get, Isolate *isolate) {
    V8Range range = {0};
    get(isolate, &range.start, &range.length);
    return range;
}

/* Makes `*address` that of the module's builtins, unless a copy of them lies there. */
static void check_copy(SeamWalk *walk, void *address) {
    uintptr_t *copy = address;
    if (!node_spaces_is_copy(&(Vm){walk->memory, process}, *copy)) {
        *copy = process->builtins.start;
    }
}

/* V8 does not say whether it has copied its builtins. A copy takes the range's last pages. */
static uintptr_t find_running_builtins(V8Range code) {
    const size_t pages = (process->builtins.length + V8_HEAP_PAGE - 1) / V8_HEAP_PAGE;
    uintptr_t address = code.start + code.length - pages * V8_HEAP_PAGE;
    seam_walk_here(check_copy, &address);
    return address;
}

/* By its first call into JavaScript an isolate is whole. */
static void enter_call(Isolate *isolate) {
    enum { ALL_COLLECTIONS = (1 << COLLECTION_KINDS) - 1 };
    if (thread.has_run || isolate != thread.isolate) {
        return;
    }
    const int saved_errno = errno;
    thread.has_run = true;
    const V8Range code = get_range(api.get_code_range, isolate);
    if (!node_spaces_add(process, code, find_running_builtins(code))) {
        seam_warn("Node.js has too many workers: the later ones have native stacks only.");
    }
    api.before_collections(isolate, start_collection, ALL_COLLECTIONS);
    api.after_collections(isolate, end_collection, ALL_COLLECTIONS);
    api.set_histogram_maker(isolate, make_histogram);
    api.set_histogram_adder(isolate, add_to_histogram);
    api.set_event_logger(isolate, log_event);
    measure_heap(isolate);
    node_allocations_start(isolate);
    errno = saved_errno;
}

static void notice_isolate(Isolate *isolate) {
    static atomic_bool has_seen_one;
    thread.isolate = isolate;
    thread.has_run = false;
    thread.is_first = !atomic_exchange(&has_seen_one, true);
    if (thread.is_first) {
        node_spaces_set_builtins(process, get_range(api.get_builtins, isolate));
    } else {
        node_worker_name_thread();
    }
    api.before_calls(isolate, enter_call);
}

/*
 * Node.js offers no hook at an isolate's start, but each one's collector makes a semaphore, on the
 * isolate's thread. Until V8 10.2 has made an isolate, what it calls the current one is garbage.
 */
static int make_semaphore(sem_t *semaphore, int is_shared, unsigned value) {
    Isolate *isolate = !api.current_builtins || api.current_builtins() ? api.current() : NULL;
    if (isolate && isolate != thread.isolate) {
        notice_isolate(isolate);
    }
    return sem_init(semaphore, is_shared, value);
}

#define COLLECTION_CALLBACK "CallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEES2_"

bool node_isolates_watch(V8Process *watched, const SeamModule *module) {
    void *unused; /* it may not be bound yet, so make_semaphore calls libc by itself */
    process = watched;
    node_worker_names_prepare(module);
    module_look_up(module, &api.current_builtins,
                   "_ZN2v88internal7Isolate23CurrentEmbeddedBlobCodeEv");
    module_look_up(module, &api.notify_deoptimized,
                   "_ZN2v88internal25Runtime_NotifyDeoptimizedEiPmPNS0_7IsolateE");
    return module_look_up(module, &api.current, "_ZN2v87Isolate13TryGetCurrentEv") &&
           module_look_up(module, &api.get_code_range, "_ZN2v87Isolate12GetCodeRangeEPPvPm") &&
           module_look_up(module, &api.get_builtins,
                          "_ZN2v87Isolate20GetEmbeddedCodeRangeEPPKvPm") &&
           module_look_up(module, &api.get_heap_statistics,
                          "_ZN2v87Isolate17GetHeapStatisticsEPNS_14HeapStatisticsE") &&
           module_look_up(module, &api.before_collections,
                          "_ZN2v87Isolate21AddGCPrologue" COLLECTION_CALLBACK) &&
           module_look_up(module, &api.after_collections,
                          "_ZN2v87Isolate21AddGCEpilogue" COLLECTION_CALLBACK) &&
           module_look_up(module, &api.before_calls,
                          "_ZN2v87Isolate28AddBeforeCallEnteredCallbackEPFvPS0_E") &&
           module_look_up(module, &api.set_event_logger,
                          "_ZN2v87Isolate14SetEventLoggerEPFvPKciE") &&
           module_look_up(module, &api.set_histogram_maker,
                          "_ZN2v87Isolate26SetCreateHistogramFunctionEPFPvPKciimE") &&
           module_look_up(module, &api.set_histogram_adder,
                          "_ZN2v87Isolate29SetAddHistogramSampleFunctionEPFvPviE") &&
           seam_module_redirect(module, "sem_init", (void *)make_semaphore, &unused);
}
