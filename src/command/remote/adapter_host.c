#include "remote/adapter_host.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "capture/encode.h"
#include "remote/scope_frames.h"
#include "remote/script_frames.h"
#include "remote/script_loads.h"
#include "system/proc_thread.h"
#include "wire/code.h"

/* runtime.h's functions do not say whose process they speak of. */
static struct {
    Observed *observed;
    WireId thread;
    Observation *observation; /* while a module is shown */
} current;

static AddressSpace *current_space(void) {
    return current.observed->observatory->memory->space;
}

static const SeamMemory *current_memory(void) {
    return &current.observed->observatory->memory->shown;
}

void observatory_free(Observatory *observatory) {
    ARRAY_FREE(&observatory->cache);
}

void observed_free(Observed *observed) {
    ARRAY_EACH(observation, &observed->observations)
        free(observation->context);
    ARRAY_FREE(&observed->observations);
}

static void prepare(Observed *observed) {
    const SeamObserver *const *observers = observed->observatory->observers;
    for (size_t i = observed->observations.count; observers && observers[i]; i++) {
        ARRAY_PUSH(&observed->observations,
                   (Observation){.context = memory_allocate(observers[i]->context_size + 1, 1)});
    }
}

void observed_inherit(Observed *observed, const Observed *parent) {
    prepare(observed);
    observed->is_shell = parent->is_shell;
    for (size_t i = 0; i < parent->observations.count; i++) {
        Observation *own = &observed->observations.items[i];
        void *context = own->context;
        *own = parent->observations.items[i];
        own->context =
            memcpy(context, own->context, observed->observatory->observers[i]->context_size);
    }
}

void observed_select(Observed *observed, WireId thread) {
    current.observed = observed;
    current.thread = thread;
}

void observed_show(Observed *observed, MappedModule *module) {
    if (module->is_observed || !module->file) {
        return;
    }
    module->is_observed = true;
    prepare(observed);
    const SeamModule shown = {.size = sizeof shown,
                              .path = module->mapping.path,
                              .start = module->unwind.start,
                              .end = module->unwind.end,
                              .memory = current_memory()};
    for (size_t i = 0; i < observed->observations.count; i++) {
        current.observation = &observed->observations.items[i];
        observed->observatory->observers[i]->attach(&shown, current.observation->context);
    }
    current.observation = NULL;
}

static void walk_scopes(SeamWalk *walk, void *state) {
    remote_scopes_add(walk, state, ((const RemoteWalk *)walk)->native.is_cut);
}

static const SeamRemoteWalker scopes_walker = {
    .name = WIRE_SCOPES_WALKER, .state_size = sizeof(WireScopes), .walk = walk_scopes};

static const SeamRemoteWalker *find_remote_walker(const Observatory *observatory,
                                                  const WireWalker *wanted) {
    for (const SeamObserver *const *observer = observatory->observers; observer && *observer;
         observer++) {
        for (const SeamRemoteWalker *const *walker = (*observer)->remote_walkers; walker && *walker;
             walker++) {
            if (strncmp(wanted->name, (*walker)->name, sizeof wanted->name) == 0) {
                return *walker;
            }
        }
    }
    const bool is_scopes = strncmp(wanted->name, scopes_walker.name, sizeof wanted->name) == 0;
    return is_scopes ? &scopes_walker : NULL;
}

static uint64_t read_salt(const WireWalkers *table) {
    uint64_t salt = 0;
    return current_memory()->read(current_memory(), table->cache_salt, &salt, sizeof salt) ? salt
                                                                                           : 0;
}

void observed_copy_walkers(Observed *observed, const WireWalkers *table) {
    observed_free(observed);
    observed->cache = table->cache;
    observed->loads = table->loads;
    observed->cache_salt = read_salt(table);
    for (const WireWalker *wire = table->walkers; wire < table->walkers + WIRE_MAX_WALKERS;
         wire++) {
        const SeamRemoteWalker *walker =
            wire->state ? find_remote_walker(observed->observatory, wire) : NULL;
        void *state = walker ? memory_allocate(walker->state_size, 1) : NULL;
        if (state &&
            current_memory()->read(current_memory(), wire->state, state, walker->state_size)) {
            ARRAY_PUSH(
                &observed->observations,
                (Observation){.context = state, .walk = walker->walk, .unwind = walker->unwind});
        } else {
            free(state);
        }
    }
}

bool observed_unwind(const Observed *observed, const SeamWalk *walk, SeamCaller *caller) {
    ARRAY_EACH(observation, &observed->observations) {
        *caller = (SeamCaller){0};
        if (observation->unwind && observation->unwind(walk, caller, observation->context)) {
            return true;
        }
    }
    return false;
}

/* A process in a container knows its threads by other numbers. */
static pid_t own_tid(pid_t tid) {
    const uint64_t key = seam_key_add((uintptr_t)own_tid, current.thread);
    pid_t own = (pid_t)seam_recall(key);
    if (!own) {
        own = (pid_t)proc_status_number(tid, "NSpid");
        own = own ? own : tid;
        seam_remember(key, (uint32_t)own);
    }
    return own;
}

void observed_walk(const Observed *observed, SeamWalk *walk) {
    ARRAY_EACH(observation, &observed->observations) {
        if (observation->walk) {
            walk->thread = walk->thread_pointer ? 0 : own_tid(observed->observatory->memory->tid);
            observation->walk(walk, observation->context);
        }
    }
}

bool observed_has_walker(const Observed *observed) {
    ARRAY_EACH(observation, &observed->observations) {
        if (observation->walk) {
            return true;
        }
    }
    return false;
}

bool observed_is_in_vm(const Observed *observed, uintptr_t address) {
    ARRAY_EACH(observation, &observed->observations) {
        if (address >= observation->vm_start && address < observation->vm_end) {
            return true;
        }
    }
    return false;
}

/* ---- runtime.h. Observers are built with the command, so their structs have its sizes. ---- */

static Remembered *find_remembered(uint64_t *key) {
    enum { CACHE_SIZE = 1 << 16 };
    *key = seam_key_add(*key ^ current.observed->cache_salt, current_space()->process);
    return ARRAY_AT(&current.observed->observatory->cache, *key % CACHE_SIZE);
}

void seam_remember(uint64_t key, uint32_t handle) {
    Remembered *entry = find_remembered(&key);
    *entry = (Remembered){key, handle};
}

/* A function that the program has defined keeps its handle, and so all that is known of it. */
static uint32_t recall_in_program(uint64_t key) {
    const uintptr_t cache = current.observed->cache;
    WireCacheSet set;
    return cache && current_memory()->read(current_memory(),
                                           cache + key % WIRE_CACHE_SETS * sizeof set, (void *)set,
                                           sizeof set)
               ? wire_cache_find(set, key)
               : 0;
}

uint32_t seam_recall(uint64_t key) {
    uint64_t own_key = key;
    const Remembered *entry = find_remembered(&own_key);
    return entry->key == own_key ? entry->handle
                                 : recall_in_program(key ^ current.observed->cache_salt);
}

#define SEND(type, body, ...)                                               \
    capture_send(current_space()->all->capture, type, body, sizeof *(body), \
                 (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static WireId new_id(void) {
    return address_spaces_new_id(current_space()->all);
}

static WireId module_of(uintptr_t address) {
    const MappedModule *module =
        address_space_find_module(current_space(), current_memory(), address);
    return module ? module->unwind.id : 0;
}

static LoadTable current_loads(void) {
    return (LoadTable){current_memory(), current.observed->loads};
}

bool seam_file_is_ambiguous(const char *file) {
    return load_table_is_ambiguous(current_loads(), file);
}

SeamFunction seam_function_define(const SeamFunctionInfo *info) {
    const WireFunction wire = {.id = new_id(),
                               .source = info->source,
                               .line = info->line,
                               .last_line = info->last_line,
                               .variant = info->variant,
                               .native = {.pc = info->native, .module = module_of(info->native)}};
    OWNED_STRING link = memory_format("/proc/%d/cwd", current_space()->pid);
    OWNED_STRING directory = info->file && info->file[0] != '/' ? realpath(link, NULL) : NULL;
    OWNED_STRING first_directory = directory ? remote_first_directory(current_space()->pid) : NULL;
    remote_loads_send(current_space()->all->capture, current_loads(), info, wire.id);
    SEND(WIRE_FUNCTION, &wire, info->name, info->prefix, info->separator, info->file,
         info->language, info->parameters, directory, first_directory);
    return wire.id;
}

/* Copies bytes of the process. Returns zero if it cannot. */
static WireId add_blob(uintptr_t start, size_t length) {
    if (length == 0 || length > WIRE_MAX_BLOB) {
        return 0;
    }
    WireBlob *blob = memory_allocate(sizeof *blob + length, 1);
    *blob = (WireBlob){.total_length = length, .length = length};
    if (current_memory()->read(current_memory(), start, blob + 1, length)) {
        blob->id = new_id();
        capture_send(current_space()->all->capture, WIRE_BLOB, blob, sizeof *blob + length, NULL,
                     0);
    }
    const WireId id = blob->id;
    free(blob);
    return id;
}

SeamSource seam_source_define(const char *text, size_t length) {
    return length <= WIRE_MAX_SOURCE ? add_blob((uintptr_t)text, length) : 0;
}

int64_t seam_now(void) {
    return clock_now(CLOCK_MONOTONIC);
}

/* No remote walker has places to give. */
bool seam_code_load(const SeamCodeInfo *info) {
    const WireCodeLoad wire = {.process = current_space()->process,
                               .function = info->function,
                               .bytes = add_blob(info->start, info->length),
                               .time = seam_now(),
                               .start = info->start,
                               .length = info->length,
                               .flags = info->flags};
    SEND(WIRE_CODE_LOAD, &wire, info->name, info->tier);
    return true;
}

bool seam_instruction_define(const SeamInstruction *instruction) {
    const WireInstruction wire = {instruction->function, instruction->offset, instruction->line};
    SEND(WIRE_INSTRUCTION, &wire, instruction->opcode, instruction->operands);
    return true;
}

bool seam_runtime_register(const SeamRuntimeInfo *info) {
    Observation *observation = current.observation;
    const MappedModule *vm = address_space_module_at(current_space(), info->address);
    const WireRuntime wire = {new_id(), module_of(info->address), current_space()->process,
                              info->is_shell};
    if (observation) {
        observation->walk = info->walk;
        observation->unwind = info->unwind;
        observation->vm_start = vm && info->walk ? vm->unwind.start : 0;
        observation->vm_end = vm && info->walk ? vm->unwind.end : 0;
    }
    current.observed->is_shell |= info->is_shell;
    if (info->name || info->is_shell) {
        SEND(WIRE_RUNTIME, &wire, info->name, info->version, info->language);
    }
    return true;
}

void seam_code_mark(uintptr_t start, uintptr_t end, SeamLayer layer) {
    const WireMark wire = {.module = module_of(start), .layer = layer, .start = start, .end = end};
    SEND(WIRE_MARK, &wire, NULL);
}

bool seam_symbol_define(const SeamSymbol *symbol) {
    const WireSymbol wire = {.module = module_of(symbol->start),
                             .layer = symbol->role.layer,
                             .is_builtin = symbol->role.is_builtin,
                             .start = symbol->start};
    SEND(WIRE_SYMBOL, &wire, symbol->name, symbol->prefix, symbol->separator);
    return true;
}

void seam_measure(const SeamMeasure *measure) {
    const WireMeasure wire = {.thread = current.thread,
                              .kind = measure->kind,
                              .layer = measure->layer,
                              .time = measure->time ? measure->time : seam_now(),
                              .value = measure->value,
                              .count = measure->count ? measure->count : 1};
    SEND(WIRE_MEASURE, &wire, measure->name);
}

/* A runtime that has ended before it was read is not to be blamed on its version. */
void seam_warn(const char *message) {
    if (!current.observed->observatory->memory->is_stale) {
        SEND(WIRE_PROCESS_WARNING, &(WireProcessWarning){current_space()->process}, message);
    }
}

void *seam_module_symbol(const SeamModule *shown, const char *name) {
    const MappedModule *module = address_space_module_at(current_space(), shown->start);
    MappedFile *file = module ? module->file : NULL;
    const uintptr_t address = !file            ? 0
                              : name[0] == '.' ? elf_section_named(file->elf, name).sh_addr
                                               : mapped_file_symbol(file, name);
    return address ? (void *)(module->bias + address) : NULL;
}
