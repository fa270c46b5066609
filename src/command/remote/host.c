#include "remote/host.h"

#include <stdio.h>
#include <sys/mman.h>

#include "api/definitions.h"
#include "base/clock.h"
#include "base/memory.h"
#include "remote/script_loads.h"
#include "system/proc_thread.h"
#include "wire/encode.h"

const char host_working_directory[] = "";
const char host_first_directory[] = "";

static HostedProcess *process;
static WireId thread;

void host_select(HostedProcess *selected, WireId selected_thread) {
    process = selected;
    thread = selected_thread;
}

static AddressSpace *space(void) {
    return process->host->memory->space;
}

WireId host_new_id(void) {
    return address_spaces_new_id(space()->all);
}

WireId host_process(void) {
    return space()->process;
}

WireId host_thread(void) {
    return thread;
}

pid_t host_thread_id(void) {
    const pid_t tid = process->host->memory->tid;
    const uint64_t key = seam_key_add((uintptr_t)host_thread_id, thread);
    pid_t own = (pid_t)seam_recall(key);
    if (!own) {
        own = proc_thread_own_id(tid);
        seam_remember(key, (uint32_t)own);
    }
    return own;
}

WireId host_module(uintptr_t address) {
    const MappedModule *module = address_space_find_module(space(), host_memory(), address);
    return module ? module->unwind.id : 0;
}

const SeamMemory *host_memory(void) {
    return &process->host->memory->shown;
}

static bool read_own_memory(const SeamMemory *memory, uintptr_t address, void *to, size_t size) {
    (void)memory;
    return memcpy(to, (const void *)address, size);
}

const SeamMemory *host_callers_memory(void) {
    static const SeamMemory own = {.read = read_own_memory};
    return &own;
}

LoadTable host_loads(void) {
    return (LoadTable){host_memory(), process->loads};
}

bool host_is_sampling(void) {
    return true;
}

bool host_send(WireType type, const void *body, size_t size, const char *const *strings,
               size_t string_count) {
    const char *texts[WIRE_MAX_STRINGS];
    OWNED_STRING directory = NULL;
    OWNED_STRING first_directory = NULL;
    for (size_t i = 0; i < string_count; i++) {
        texts[i] = strings[i];
        if (strings[i] == host_working_directory) {
            texts[i] = directory = directory ? directory : root_read_link(space()->pid, "cwd");
        } else if (strings[i] == host_first_directory) {
            texts[i] = first_directory = first_directory
                                             ? first_directory
                                             : remote_first_directory(space()->pid, space()->root);
        }
    }
    /* A function's file is read as soon as the capture hears of it. */
    Sources *sources = &space()->all->capture->files->sources;
    const Root usual = sources->root;
    sources->root = space()->root;
    capture_send(space()->all->capture, type, body, size, texts, string_count);
    sources->root = usual;
    return true;
}

bool host_send_piece(WireType type, const WireBlob *piece, const SeamMemory *memory,
                     uintptr_t address) {
    WireBlob *body = memory_allocate(sizeof *body + piece->length, 1);
    *body = *piece;
    const bool is_sent = memory->read(memory, address, body + 1, piece->length) &&
                         host_send(type, body, sizeof *body + piece->length, NULL, 0);
    free(body);
    return is_sent;
}

static uint64_t key_of_definition(const SeamFunctionInfo *info) {
    const char *const texts[] = {info->name, info->prefix, info->file, info->parameters};
    uint64_t key = seam_key_add(info->native ^ (uintptr_t)key_of_definition,
                                (uint64_t)info->line << 32 | info->last_line);
    key = seam_key_add(key, (uint64_t)info->source << 32 | info->variant);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        for (const char *letter = texts[i]; letter && *letter; letter++) {
            key = seam_key_add(key, (uint8_t)*letter);
        }
        key = seam_key_add(key, 0);
    }
    return key;
}

static uint32_t first_moment_of(uint64_t key, uint32_t now) {
    if (!seam_recall(key)) {
        seam_remember(key, now);
    }
    return seam_recall(key);
}

/* It takes two reads that agree. */
bool host_accepts_function(const SeamFunctionInfo *info) {
    AdapterHost *host = process->host;
    const uint32_t now = (uint32_t)host->memory->moment;
    const bool is_new = host->may_tear && first_moment_of(key_of_definition(info), now) == now;
    host->has_put_off |= is_new;
    return !is_new;
}

bool host_send_loads(const SeamFunctionInfo *info, SeamFunction function) {
    remote_loads_send(space()->all->capture, host_loads(), info, function);
    return true;
}

void host_keep(WireType type, const void *body, size_t size, const char *const *strings,
               size_t string_count) {
    (void)type, (void)body, (void)size, (void)strings, (void)string_count;
}

void host_note_code_change(bool was_sent) {
    (void)was_sent;
}

bool host_is_overridden(uintptr_t function) {
    ARRAY_EACH(override, &process->overrides) {
        if (*override == function) {
            return true;
        }
    }
    return false;
}

/* ---- The functions of runtime.h that each side has in its own way ---- */

static uint64_t cache_salt(void) {
    return process->cache_salt ^ space()->all->header->cache_salt;
}

/*
 * A definition is accepted only if its key is still here at the next read. With one way, two keys
 * of one slot would drive each other out at every read.
 */
enum { CACHE_SETS = 1 << 14, CACHE_WAYS = 4 };

static CachedHandle *find_set(uint64_t *key) {
    *key = seam_key_add(*key ^ cache_salt(), host_process());
    CachedHandle *last =
        ARRAY_AT(&process->host->cache, *key % CACHE_SETS * CACHE_WAYS + CACHE_WAYS - 1);
    return last - (CACHE_WAYS - 1);
}

static CachedHandle *find_in_set(CachedHandle *set, uint64_t key) {
    for (CachedHandle *entry = set; entry < set + CACHE_WAYS; entry++) {
        if (entry->key == key) {
            return entry;
        }
    }
    return NULL;
}

/* The newest entry goes first, and the oldest falls off the end. */
void seam_remember(uint64_t key, uint32_t handle) {
    CachedHandle *set = find_set(&key);
    CachedHandle *entry = find_in_set(set, key);
    if (entry) {
        entry->handle = handle;
    } else if (handle) {
        memmove(set + 1, set, (CACHE_WAYS - 1) * sizeof *set);
        *set = (CachedHandle){key, handle};
    }
}

/* A function that the program has defined keeps its handle, and so all that is known of it. */
static uint32_t recall_in_program(uint64_t key) {
    const SeamMemory *memory = host_memory();
    WireCacheSet set;
    return process->cache &&
                   memory->read(memory, process->cache + key % WIRE_CACHE_SETS * sizeof set,
                                (void *)set, sizeof set)
               ? wire_cache_find(set, key)
               : 0;
}

uint32_t seam_recall(uint64_t key) {
    uint64_t own_key = key;
    CachedHandle *set = find_set(&own_key);
    const CachedHandle *entry = find_in_set(set, own_key);
    return entry && entry->handle ? entry->handle : recall_in_program(key ^ cache_salt());
}

void seam_thread_name(const char *name) {
    char text[WIRE_RUNTIME_NAME_SIZE];
    snprintf(text, sizeof text, "%s", name ? name : "");
    const RawThread *known = capture_raw_thread(space()->all->capture, thread);
    if (known && strcmp(text, known->name ? known->name : "") != 0) {
        const WireThreadName wire = {.thread = thread, .id = host_new_id()};
        host_send(WIRE_THREAD_NAME, &wire, sizeof wire, (const char *[]){text}, 1);
    }
}

int64_t seam_now(void) {
    return clock_now(CLOCK_MONOTONIC);
}

bool seam_runtime_register(const SeamRuntimeInfo *info) {
    const SeamRuntimeInfo given = definitions_add_runtime(info);
    process->capabilities |= given.capabilities;
    if (given.walk || given.unwind) {
        ARRAY_PUSH(
            &process->walkers,
            (HostedWalker){.context = given.context, .walk = given.walk, .unwind = given.unwind});
    }
    return true;
}

void seam_unwind_override(uintptr_t function) {
    ARRAY_PUSH(&process->overrides, function);
}

/* A runtime that has ended before it was read is not to be blamed on its version. */
void seam_warn(const char *message) {
    if (!process->host->memory->is_stale) {
        const WireProcessWarning wire = {.process = host_process()};
        host_send(WIRE_PROCESS_WARNING, &wire, sizeof wire, &message, 1);
    }
}

void *seam_module_symbol(const SeamModule *module, const char *name) {
    const MappedModule *mapped = address_space_module_at(space(), module->start);
    MappedFile *file = mapped ? mapped->file : NULL;
    const uintptr_t address = !file            ? 0
                              : name[0] == '.' ? elf_section_named(file->elf, name).sh_addr
                                               : mapped_file_symbol(file, name);
    return address ? (void *)(mapped->bias + address) : NULL;
}

void *seam_reserve(size_t size) {
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        return NULL;
    }
    ARRAY_PUSH(&process->reservations, (Reservation){start, size});
    return start;
}

int64_t seam_file_size(const char *path) {
    struct stat status;
    return root_find_file(space()->root, path, &status) ? status.st_size : -1;
}
