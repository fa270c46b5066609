#include "remote/adapter_host.h"

#include <sys/mman.h>

#include "base/memory.h"
#include "remote/scope_frames.h"

void adapter_host_free(AdapterHost *host) {
    ARRAY_FREE(&host->cache);
}

void hosted_free(HostedProcess *process) {
    ARRAY_EACH(walker, &process->walkers)
        free(walker->adapter ? walker->context : NULL);
    ARRAY_EACH(reservation, &process->reservations)
        munmap(reservation->start, reservation->size);
    ARRAY_FREE(&process->walkers);
    ARRAY_FREE(&process->reservations);
    ARRAY_FREE(&process->overrides);
}

/* It moves when another is added. */
static HostedWalker *walker_of(HostedProcess *process, const SeamAdapter *adapter) {
    ARRAY_EACH(walker, &process->walkers) {
        if (walker->adapter == adapter) {
            return walker;
        }
    }
    ARRAY_PUSH(&process->walkers,
               (HostedWalker){adapter, .context = memory_allocate(adapter->context_size + 1, 1)});
    return ARRAY_LAST(&process->walkers);
}

static size_t copied_size(const SeamAdapter *adapter) {
    return adapter->context_size - adapter->uncopied_size;
}

void hosted_inherit(HostedProcess *process, const HostedProcess *parent) {
    process->capabilities = parent->capabilities;
    ARRAY_EACH(original, &parent->walkers) {
        if (original->adapter) {
            HostedWalker *walker = walker_of(process, original->adapter);
            void *context =
                memcpy(walker->context, original->context, copied_size(original->adapter));
            *walker = *original;
            walker->context = context;
        }
    }
}

void hosted_show(HostedProcess *process, MappedModule *module) {
    if (module->is_shown || !module->file) {
        return;
    }
    module->is_shown = true;
    const SeamModule shown = {.size = sizeof shown,
                              .path = module->mapping.path,
                              .start = module->unwind.start,
                              .end = module->unwind.end,
                              .memory = &process->host->memory->shown};
    for (const SeamAdapter *const *each = process->host->adapters; *each; each++) {
        const SeamAdapter *adapter = *each;
        void *context = walker_of(process, adapter)->context;
        if (adapter->recognize(&shown, context)) {
            *walker_of(process, adapter) = (HostedWalker){
                adapter, context, adapter->walk, adapter->unwind, shown.start, shown.end};
        }
    }
}

static const SeamAdapter *find_adapter(const AdapterHost *host, const WireWalker *wanted) {
    for (const SeamAdapter *const *adapter = host->adapters; *adapter; adapter++) {
        if (strncmp(wanted->name, (*adapter)->name, sizeof wanted->name) == 0) {
            return *adapter;
        }
    }
    return strncmp(wanted->name, scopes_adapter.name, sizeof wanted->name) == 0 ? &scopes_adapter
                                                                                : NULL;
}

void hosted_copy_contexts(HostedProcess *process, const WireWalkers *table) {
    const SeamMemory *memory = &process->host->memory->shown;
    process->cache = table->cache;
    process->loads = table->loads;
    if (!memory->read(memory, table->cache_salt, &process->cache_salt,
                      sizeof process->cache_salt)) {
        process->cache_salt = 0;
    }
    process->overrides.count = 0;
    for (size_t i = 0; i < WIRE_MAX_OVERRIDES && table->overrides[i]; i++) {
        ARRAY_PUSH(&process->overrides, table->overrides[i]);
    }
    for (const WireWalker *wire = table->walkers; wire < table->walkers + WIRE_MAX_WALKERS;
         wire++) {
        const SeamAdapter *adapter = wire->context ? find_adapter(process->host, wire) : NULL;
        if (adapter) {
            HostedWalker *walker = walker_of(process, adapter);
            const bool is_copied =
                memory->read(memory, wire->context, walker->context, copied_size(adapter));
            walker->walk = is_copied ? adapter->walk : NULL;
            walker->unwind = is_copied ? adapter->unwind : NULL;
        }
    }
}

/* These two go by index, since a walker may register another. */
bool hosted_unwind(const HostedProcess *process, const SeamWalk *walk, SeamCaller *caller) {
    for (size_t i = 0; i < process->walkers.count; i++) {
        const HostedWalker walker = process->walkers.items[i];
        *caller = (SeamCaller){0};
        if (walker.unwind && walker.unwind(walk, caller, walker.context)) {
            return true;
        }
    }
    return false;
}

void hosted_walk(const HostedProcess *process, SeamWalk *walk) {
    for (size_t i = 0; i < process->walkers.count; i++) {
        const HostedWalker walker = process->walkers.items[i];
        if (walker.walk) {
            walker.walk(walk, walker.context);
        }
    }
}

static bool names_threads(const HostedWalker *walker) {
    return walker->walk && walker->adapter && walker->adapter->name_thread;
}

void hosted_name_thread(const HostedProcess *process, SeamWalk *walk) {
    ARRAY_EACH(walker, &process->walkers) {
        if (names_threads(walker)) {
            walker->adapter->name_thread(walk, walker->context);
        }
    }
}

void hosted_list_tasks(const HostedProcess *process, SeamTaskList *list) {
    for (size_t i = 0; i < process->walkers.count; i++) {
        const HostedWalker walker = process->walkers.items[i];
        if (walker.walk && walker.adapter && walker.adapter->list_tasks) {
            walker.adapter->list_tasks(list, walker.context);
        }
    }
}

bool hosted_names_threads(const HostedProcess *process) {
    ARRAY_EACH(walker, &process->walkers) {
        if (names_threads(walker)) {
            return true;
        }
    }
    return false;
}

bool hosted_has_walker(const HostedProcess *process) {
    ARRAY_EACH(walker, &process->walkers) {
        if (walker->walk) {
            return true;
        }
    }
    return false;
}

bool hosted_reads_late(const HostedProcess *process) {
    return hosted_has_walker(process) && !(process->capabilities & SEAM_FRAMES_ON_STACK);
}

bool hosted_is_in_vm(const HostedProcess *process, uintptr_t address) {
    ARRAY_EACH(walker, &process->walkers) {
        if (walker->walk && address >= walker->vm_start && address < walker->vm_end) {
            return true;
        }
    }
    return false;
}
