/*
 * V8 calls an AllocationObserver after a number of bytes that the observer chooses. Its API has no
 * way to add one, but its sampling heap profiler has one. So we start that profiler, give its
 * observer our own methods, and take it off the isolate's books. The program can then start
 * another.
 */
#include "allocations.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include "heap.h"
#include "kit/hooks.h"

/* A sample costs V8 far more than it costs malloc's wrapper, so they are never closer. */
enum { FINEST_INTERVAL = 32 << 10, COARSEST_INTERVAL = 1 << 30 };

typedef struct Observer Observer;

typedef struct ObserverMethods {
    void (*destructors[2])(Observer *); /* nothing owns it any longer */
    void (*step)(Observer *, int bytes, uintptr_t object, size_t size);
    intptr_t (*next_step_size)(Observer *);
} ObserverMethods;

struct Observer {
    const ObserverMethods *methods;
    intptr_t step_size;
    void *profiler;
};

/* The start of a SamplingHeapProfiler. */
typedef struct SamplingProfiler {
    Isolate *isolate;
    void *heap;
    uint64_t last_ids[2];
    Observer observer;
} SamplingProfiler;

/* Objects move, so Seam knows a sampled one by the address of this. */
typedef struct Sample {
    LIST_ENTRY(Sample) link;
    Tagged *handle; /* a weak one */
} Sample;

/* The start of a v8::WeakCallbackInfo. */
typedef struct Death {
    Isolate *isolate;
    Sample *sample;
} Death;

static struct {
    char *(*get_profiler)(Isolate *);
    bool (*start_sampling)(char *profiler, uint64_t interval, int depth, int flags);
    void (*stop_sampling)(char *profiler);
    Tagged *(*make_handle)(Isolate *, Tagged object);
    Tagged *(*copy_handle)(Isolate *, const Tagged *handle); /* in its place before V8 12 */
    void (*make_weak)(Tagged *handle, Sample *, void (*)(const Death *), int type);
    void (*dispose)(Tagged *handle);
} api;

static V8Process *process;
static pthread_key_t thread_end;

static THREAD_LOCAL struct {
    Isolate *isolate;
    size_t interval;
    int filler_type; /* for one or two words. The type for more, FREE_SPACE_TYPE, comes next */
    LIST_HEAD(, Sample) samples;
} thread;

static void forget(Sample *sample) {
    seam_freed(sample);
    LIST_REMOVE(sample, link);
    free(sample);
}

static void note_death(const Death *death) {
    api.dispose(death->sample->handle);
    forget(death->sample);
}

/* A worker's heap goes with its thread, and V8 says nothing of the objects. */
static void forget_all(void *unused) {
    (void)unused;
    for (Sample *next = LIST_FIRST(&thread.samples), *sample; (sample = next);) {
        next = LIST_NEXT(sample, link);
        forget(sample);
    }
}

static void note_object(Observer *observer, int bytes, uintptr_t address, size_t size) {
    (void)observer, (void)bytes;
    const Tagged object = address + V8_OBJECT_TAG;
    if (address) { /* it is still a filler */
        thread.filler_type = node_type(&(Vm){&own_memory, process}, object) - (size > 2 * V8_WORD);
    }
    seam_allocator_enter(); /* none of this is the program's memory */
    Sample *sample = address ? malloc(sizeof *sample) : NULL;
    if (sample) {
        sample->handle = api.make_handle ? api.make_handle(thread.isolate, object)
                                         : api.copy_handle(thread.isolate, &object);
        api.make_weak(sample->handle, sample, note_death, 0);
        LIST_INSERT_HEAD(&thread.samples, sample, link);
    }
    seam_allocator_leave(NULL, 0);
    const size_t wanted = seam_allocation_sampled(sample, size, thread.interval);
    thread.interval = wanted < FINEST_INTERVAL     ? FINEST_INTERVAL
                      : wanted < COARSEST_INTERVAL ? wanted
                                                   : COARSEST_INTERVAL;
}

static intptr_t draw_step(Observer *observer) {
    (void)observer;
    const size_t step = seam_allocation_distance(thread.interval);
    return step < V8_WORD ? V8_WORD : step < INT32_MAX ? (intptr_t)step : INT32_MAX;
}

/*
 * Array.shift moves the start of an array's elements, and leaves a filler at the old one. V8 does
 * not do that while its own profiler is on, since marking must not meet a handle to a filler.
 */
void node_allocations_check(void) {
    const Vm *vm = &(Vm){&own_memory, process};
    for (Sample *next = LIST_FIRST(&thread.samples), *sample; (sample = next);) {
        next = LIST_NEXT(sample, link);
        const int type = node_type(vm, *sample->handle);
        if (type == thread.filler_type || type == thread.filler_type + 1) {
            note_death(&(Death){.sample = sample});
        }
    }
}

static bool take_observer(Isolate *isolate) {
    static const ObserverMethods methods = {.step = note_object, .next_step_size = draw_step};
    char *profiler = api.get_profiler(isolate);
    SamplingProfiler **slot = (void *)(profiler + process->build.layout.sampling_profiler);
    SamplingProfiler *programs = *slot; /* it has one by now if it runs with --heap-prof */
    if (programs && (!is_object_address((uintptr_t)programs) || programs->isolate != isolate)) {
        return false;
    }
    *slot = NULL;
    const bool has_started = api.start_sampling(profiler, FINEST_INTERVAL, 0, 0);
    SamplingProfiler *ours = *slot;
    const bool is_found = ours && ours->isolate == isolate && ours->observer.profiler == ours;
    if (is_found) {
        ours->observer.methods = &methods;
    } else if (has_started) {
        api.stop_sampling(profiler);
    }
    *slot = programs;
    return is_found;
}

void node_allocations_start(Isolate *isolate) {
    if (!process || thread.isolate) {
        return;
    }
    thread.isolate = isolate;
    thread.interval = FINEST_INTERVAL;
    pthread_setspecific(thread_end, isolate);
    seam_allocator_enter();
    if (!take_observer(isolate)) {
        node_allocations_warn();
    }
    seam_allocator_leave(NULL, 0);
}

/* V8 aborts if it has to save a heap that has handles of ours. Node's own options come first. */
static bool may_build_snapshot(void) {
    static const char *const options[] = {"--build-snapshot", "--experimental-sea-config"};
    char line[4096];
    const int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    const ssize_t size = read(fd, line, sizeof line);
    bool is_given = false;
    for (size_t i = 0; size > 0 && i < COUNT(options); i++) {
        is_given = is_given || memmem(line, (size_t)size, options[i], strlen(options[i]));
    }
    close(fd);
    return is_given;
}

#define INTERNAL "_ZN2v812api_internal"

bool node_allocations_prepare(V8Process *watched, const SeamModule *module) {
    const bool is_whole =
        !may_build_snapshot() &&
        module_look_up(module, &api.get_profiler, "_ZN2v87Isolate15GetHeapProfilerEv") &&
        module_look_up(module, &api.start_sampling,
                       "_ZN2v812HeapProfiler25StartSamplingHeapProfilerEmiNS0_13SamplingFlagsE") &&
        module_look_up(module, &api.stop_sampling,
                       "_ZN2v812HeapProfiler24StopSamplingHeapProfilerEv") &&
        (module_look_up(module, &api.make_handle,
                        INTERNAL "18GlobalizeReferenceEPNS_8internal7IsolateEm") ||
         module_look_up(module, &api.copy_handle,
                        INTERNAL "18GlobalizeReferenceEPNS_8internal7IsolateEPm")) &&
        module_look_up(module, &api.make_weak,
                       INTERNAL
                       "8MakeWeakEPmPvPFvRKNS_16WeakCallbackInfoIvEEENS_16WeakCallbackTypeE") &&
        module_look_up(module, &api.dispose, INTERNAL "13DisposeGlobalEPm") &&
        pthread_key_create(&thread_end, forget_all) == 0;
    process = is_whole ? watched : NULL;
    return is_whole;
}

void node_allocations_warn(void) {
    seam_warn("JavaScript's objects are not counted, only Node.js's calls to malloc. For the "
              "objects, use node --heap-prof.");
}
