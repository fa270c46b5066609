/*
 * The runtimes that adapters have found in another process. It is runtime.h as observers have it.
 */
#pragma once

#include "remote/process_memory.h"
#include "wire/walkers.h"

typedef struct Remembered {
    uint64_t key;
    uint32_t handle;
} Remembered;

/* What all processes share. */
typedef struct Observatory {
    const SeamObserver *const *observers; /* NULL, or ended by NULL */
    ProcessMemory *memory;
    ARRAY(Remembered) cache; /* for seam_remember */
} Observatory;

/* What one observer has of a process. */
typedef struct Observation {
    void *context;
    SeamWalker *walk; /* these two get that context */
    SeamUnwinder *unwind;
    uintptr_t vm_start; /* of the module that has the walker's runtime */
    uintptr_t vm_end;
} Observation;

/* Zero but for `observatory`, it has seen nothing. */
typedef struct Observed {
    Observatory *observatory;
    ARRAY(Observation) observations; /* by observer, or by the process's WireWalker */
    bool is_shell;
    uintptr_t cache;     /* as in WireWalkers; zero if it has no recorder */
    uintptr_t loads;     /* likewise */
    uint64_t cache_salt; /* its value */
} Observed;

void observatory_free(Observatory *observatory);
void observed_free(Observed *observed);

/* For a process that has just been forked. */
void observed_inherit(Observed *observed, const Observed *parent);

/* Says whom the observatory's memory has been opened for. The rest need it. */
void observed_select(Observed *observed, WireId thread);

/* Shows a module to the observers, unless they have seen it. */
void observed_show(Observed *observed, MappedModule *module);

/* For a process that has the recorder: copies the state of each of its remote walkers. */
void observed_copy_walkers(Observed *observed, const WireWalkers *table);

bool observed_unwind(const Observed *observed, const SeamWalk *walk, SeamCaller *caller);
void observed_walk(const Observed *observed, SeamWalk *walk);

bool observed_has_walker(const Observed *observed);
bool observed_is_in_vm(const Observed *observed, uintptr_t address);
