/* Runs the adapters from outside: it keeps their contexts for each process, and calls them. */
#pragma once

#include "remote/process_memory.h"
#include "wire/walkers.h"

typedef struct CachedHandle {
    uint64_t key;
    uint32_t handle;
} CachedHandle;

/* What all processes share. */
typedef struct AdapterHost {
    const SeamAdapter *const *adapters; /* ended by NULL */
    ProcessMemory *memory;
    ARRAY(CachedHandle) cache; /* for seam_remember */
    bool may_tear;             /* the thread that is being walked may be running */
    bool has_put_off;          /* a definition, since this was last cleared */
} AdapterHost;

/* One adapter in one process, or a walker that an adapter has registered there. */
typedef struct HostedWalker {
    const SeamAdapter *adapter; /* NULL for the second kind, which does not own its context */
    void *context;
    SeamWalker *walk; /* these two are NULL until the runtime is recognized */
    SeamUnwinder *unwind;
    uintptr_t vm_start; /* of the module that has the runtime */
    uintptr_t vm_end;
} HostedWalker;

/* Memory from seam_reserve. */
typedef struct Reservation {
    void *start;
    size_t size;
} Reservation;

/* Start it as zero, but for `host`. */
typedef struct HostedProcess {
    AdapterHost *host;
    ARRAY(HostedWalker) walkers;
    ARRAY(Reservation) reservations;
    ARRAY(uintptr_t) overrides; /* by seam_unwind_override */
    unsigned capabilities;
    /* As in WireWalkers, but for the salt's value. They are zero if it has no recorder. */
    uintptr_t cache;
    uintptr_t loads;
    uint64_t cache_salt;
} HostedProcess;

void adapter_host_free(AdapterHost *host);
void hosted_free(HostedProcess *process);

/* For a process that has just been forked. */
void hosted_inherit(HostedProcess *process, const HostedProcess *parent);

/* Shows a module to the adapters, unless they have seen it. This and the rest need host_select. */
void hosted_show(HostedProcess *process, MappedModule *module);

/* For a process that has the recorder: copies the context of each of its adapters. */
void hosted_copy_contexts(HostedProcess *process, const WireWalkers *table);

bool hosted_unwind(const HostedProcess *process, const SeamWalk *walk, SeamCaller *caller);
void hosted_walk(const HostedProcess *process, SeamWalk *walk);
void hosted_name_thread(const HostedProcess *process, SeamWalk *walk);
void hosted_list_tasks(const HostedProcess *process, SeamTaskList *list);

bool hosted_names_threads(const HostedProcess *process);
bool hosted_has_walker(const HostedProcess *process);

/* Whether its script frames are in the VM's heap, and so can change while they are read. */
bool hosted_reads_late(const HostedProcess *process);
bool hosted_is_in_vm(const HostedProcess *process, uintptr_t address);
