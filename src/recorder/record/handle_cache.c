/* seam_remember and seam_recall. An entry is one word, so it is read and written whole. */
#include "record/handle_cache.h"

#include <seam/runtime.h>

#include "record/channel.h"
#include "syscall/syscall.h"
#include "wire/walkers.h"

static LARGE WireCacheSet sets[WIRE_CACHE_SETS];
/* It is mixed into every key, so that forgetting touches no page. */
static _Atomic uint64_t salt;
static THREAD_LOCAL RecallLog *recall_log;

void handle_cache_forget(void) {
    salt = seam_key_add(salt, 1);
}

uintptr_t handle_cache_salt_address(void) {
    return (uintptr_t)&salt;
}

uintptr_t handle_cache_address(void) {
    return (uintptr_t)sets;
}

void handle_cache_begin_sample(RecallLog *log) {
    for (size_t i = 0; i < log->count; i++) {
        __builtin_prefetch(&sets[log->sets[i]]);
    }
    log->count = 0;
    recall_log = log;
}

void handle_cache_end_sample(void) {
    recall_log = NULL;
}

/* The thread of walker_thread.h may share this thread's log, so each variable is read once. */
static void log_recall(uint16_t set) {
    _Static_assert(WIRE_CACHE_SETS - 1 <= UINT16_MAX, "a set's index must fit");
    RecallLog *log = __atomic_load_n(&recall_log, __ATOMIC_RELAXED);
    const size_t count = log ? __atomic_load_n(&log->count, __ATOMIC_RELAXED) : RECALL_LOG_CAPACITY;
    if (count < RECALL_LOG_CAPACITY) {
        log->sets[count] = set;
        log->count = count + 1;
    }
}

uint32_t seam_recall(uint64_t key) {
    key ^= salt ^ channel_header()->cache_salt;
    log_recall(key % WIRE_CACHE_SETS);
    return wire_cache_find(sets[key % WIRE_CACHE_SETS], key);
}

void seam_remember(uint64_t key, uint32_t handle) {
    key ^= salt ^ channel_header()->cache_salt;
    _Atomic uint64_t *set = sets[key % WIRE_CACHE_SETS];
    /* The newest entry goes first, and the oldest falls off the end. */
    uint64_t entry = wire_cache_entry(key, handle);
    for (int way = 0; way < WIRE_CACHE_WAYS && handle && entry; way++) {
        entry = atomic_exchange_explicit(&set[way], entry, memory_order_relaxed);
    }
}
