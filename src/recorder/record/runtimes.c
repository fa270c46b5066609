#include "record/runtimes.h"

#include "api/definitions.h"
#include "record/walker_thread.h"

typedef struct Walker {
    SeamWalker *walk;
    SeamUnwinder *unwind;
    void *context;
    atomic_bool is_ready; /* set last */
} Walker;

static Walker walkers[WIRE_MAX_WALKERS];
static atomic_uint walker_count;
static Walker namers[WIRE_MAX_WALKERS];
static atomic_uint namer_count;
static WireWalkers remote;
static atomic_uint override_count;
static atomic_uint capabilities;
static uintptr_t script_opener;

/* A VM may register itself for each of its instances, and must not get each frame that often. */
static bool is_among_first(size_t count, const Walker *wanted) {
    for (const Walker *each = walkers; each < walkers + count && each->is_ready; each++) {
        if (each->walk == wanted->walk && each->unwind == wanted->unwind &&
            each->context == wanted->context) {
            return true;
        }
    }
    return false;
}

bool runtimes_add_walker(SeamWalker *walk, SeamUnwinder *unwind, void *context, const char *name) {
    if (is_among_first(WIRE_MAX_WALKERS,
                       &(Walker){.walk = walk, .unwind = unwind, .context = context})) {
        return true;
    }
    const unsigned index = walker_count++;
    if (index >= WIRE_MAX_WALKERS) {
        return false;
    }
    walkers[index].walk = walk;
    walkers[index].unwind = unwind;
    walkers[index].context = context;
    walkers[index].is_ready = true;
    if (name) {
        WireWalker *wire = &remote.walkers[index];
        memcpy(wire->name, name, strnlen(name, sizeof wire->name - 1));
        wire->context = (uintptr_t)context;
    } else {
        walker_thread_want();
    }
    return true;
}

void runtimes_add_thread_namer(SeamWalker *name_thread, void *context) {
    const unsigned index = name_thread ? namer_count++ : WIRE_MAX_WALKERS;
    if (index < WIRE_MAX_WALKERS) {
        namers[index].walk = name_thread;
        namers[index].context = context;
        namers[index].is_ready = true;
    }
}

void runtimes_name_thread(const SeamMemory *memory) {
    for (size_t i = 0; i < WIRE_MAX_WALKERS && namers[i].is_ready; i++) {
        namers[i].walk(&(SeamWalk){.size = sizeof(SeamWalk), .memory = memory}, namers[i].context);
    }
}

bool seam_runtime_register(const SeamRuntimeInfo *info) {
    const SeamRuntimeInfo given = definitions_add_runtime(info);
    capabilities |= given.capabilities;
    script_opener = given.capabilities & SEAM_OPENS_SCRIPTS ? given.address : script_opener;
    return !(given.walk || given.unwind) ||
           runtimes_add_walker(given.walk, given.unwind, given.context, NULL);
}

void runtimes_walk(SeamWalk *walk) {
    for (size_t i = 0; i < WIRE_MAX_WALKERS && walkers[i].is_ready; i++) {
        /* Two threads may have added the same one at the same moment. */
        if (walkers[i].walk && !is_among_first(i, &walkers[i])) {
            walkers[i].walk(walk, walkers[i].context);
        }
    }
}

bool runtimes_unwind(const SeamWalk *walk, SeamCaller *caller) {
    for (size_t i = 0; i < WIRE_MAX_WALKERS && walkers[i].is_ready; i++) {
        *caller = (SeamCaller){0};
        if (walkers[i].unwind && walkers[i].unwind(walk, caller, walkers[i].context)) {
            return true;
        }
    }
    return false;
}

void seam_unwind_override(uintptr_t function) {
    remote.overrides[override_count++ % WIRE_MAX_OVERRIDES] = function;
}

bool runtimes_override(uintptr_t function) {
    for (size_t i = 0; i < WIRE_MAX_OVERRIDES; i++) {
        if (remote.overrides[i] == function) {
            return true;
        }
    }
    return false;
}

bool runtimes_have(SeamCapability capability) {
    return capabilities & capability;
}

uintptr_t runtimes_script_opener(void) {
    return script_opener;
}

WireWalkers *runtimes_remote_table(void) {
    return &remote;
}
