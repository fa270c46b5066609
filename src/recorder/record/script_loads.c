#include "record/script_loads.h"

#include <limits.h>
#include <string.h>

#include "record/channel.h"
#include "record/handle_cache.h"
#include "record/thread.h"
#include "walk/load_table.h"

/* Data files are opened in the same way as scripts, so the table needs a limit. */
enum { TABLE_SIZE = 1 << 20 };

static LARGE _Atomic uintptr_t buckets[LOAD_TABLE_BUCKETS];
static char *_Atomic entries;
static atomic_size_t used;

uintptr_t loads_address(void) {
    return (uintptr_t)buckets;
}

static bool read_plainly(const SeamMemory *memory, uintptr_t address, void *to, size_t size) {
    (void)memory;
    return memcpy(to, (const void *)address, size);
}

/* An empty table is not looked at, since that costs a page fault. */
LoadTable host_loads(void) {
    static const SeamMemory memory = {.read = read_plainly};
    return (LoadTable){&memory, used > 0 ? loads_address() : 0};
}

/* Under this key the handle cache says that a function is the top level of a file of that path. */
static uint64_t top_level_key(uint64_t path, SeamFunction function) {
    return seam_key_add(path, function);
}

/* The walk also defines the functions that are running, while the path still means their file. */
static uint16_t count_running(uint64_t path) {
    const SignalBits mask = thread_block_signals();
    const Walk *walk = thread_send_stack() ? &thread_current()->sample.walk : NULL;
    uint16_t count = 0;
    for (size_t i = 0; walk && i < walk->script_count; i++) {
        count += seam_recall(top_level_key(path, walk->script[i].function)) != 0;
    }
    sys_mask(SIG_SETMASK, mask);
    return count;
}

static bool has_entries(void) {
    char *none = NULL;
    char *fresh = entries ? NULL : sys_allocate(TABLE_SIZE);
    if (fresh && !atomic_compare_exchange_strong(&entries, &none, fresh)) {
        sys_free(fresh, TABLE_SIZE);
    }
    return entries != NULL;
}

static bool insert(const Load *given, const char *directory) {
    const size_t size = (sizeof(Load) + strlen(directory) + _Alignof(Load)) & -_Alignof(Load);
    const size_t start = atomic_fetch_add(&used, size);
    if (start + size > TABLE_SIZE || !has_entries()) {
        return false;
    }
    Load *load = memcpy(&entries[start], given, sizeof *given);
    _Atomic uintptr_t *bucket = &buckets[load->path % LOAD_TABLE_BUCKETS];
    stpcpy((char *)(load + 1), directory);
    load->next = *bucket;
    do {
        load->wire.id = channel_new_id();
    } while (!atomic_compare_exchange_strong(bucket, &load->next, (uintptr_t)load));
    return true;
}

/* It is apart from its caller, so that an absolute path needs no page of stack. */
__attribute__((noinline)) static void add_relative(uint64_t path) {
    char directory[PATH_MAX];
    Load *latest = (Load *)load_table_find(host_loads(), path, &(Load){0});
    if (latest ? latest->is_outdated : used >= TABLE_SIZE) {
        return;
    }
    const bool has_directory = SYSCALL(getcwd, (long)directory, sizeof directory) > 0;
    Load load = {.earlier = (uintptr_t)latest,
                 .path = path,
                 .directory = has_directory ? load_hash(directory) : 0};
    const bool is_same = latest && latest->directory == load.directory;
    load.wire.depth = latest && (!is_same || latest->wire.depth > 0) ? count_running(path) : 0;
    if (is_same && load.wire.depth >= latest->wire.depth) {
        latest->wire.is_repeated = true;
        return;
    }
    const bool is_noted = has_directory && insert(&load, directory);
    if (latest) {
        latest->is_outdated = !is_noted;
        handle_cache_forget(); /* the new file's functions may look just like the old one's */
    }
}

void loads_add(const char *path) {
    if (path[0] != '/' && channel_is_open()) {
        add_relative(load_hash(path));
    }
}

bool host_send_loads(const SeamFunctionInfo *info, SeamFunction function) {
    WireLoads wire = {.function = function};
    uintptr_t directories[WIRE_MAX_LOADS];
    if (!load_table_list(host_loads(), info, &wire, directories)) {
        return true;
    }
    if (wire_is_top_level(info->name, info->line)) {
        seam_remember(top_level_key(load_hash(info->file), function), true);
    }
    const char *strings[1 + WIRE_MAX_LOADS] = {info->file};
    for (size_t i = 0; i < wire.count; i++) {
        strings[1 + i] = (const char *)directories[i];
    }
    return channel_send(WIRE_LOADS, &wire, sizeof wire, strings, 1 + WIRE_MAX_LOADS);
}
