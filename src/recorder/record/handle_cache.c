/* seam_remember and seam_recall. An entry is one word, so it is read and written whole. */
#include "record/handle_cache.h"

#include <seam/runtime.h>

#include "record/channel.h"
#include "syscall/syscall.h"
#include "wire/walkers.h"

static LARGE WireCacheSet sets[WIRE_CACHE_SETS];
/* It is mixed into every key, so that forgetting touches no page. */
static _Atomic uint64_t salt;

void handle_cache_forget(void) {
    salt = seam_key_add(salt, 1);
}

uintptr_t handle_cache_salt_address(void) {
    return (uintptr_t)&salt;
}

uintptr_t handle_cache_address(void) {
    return (uintptr_t)sets;
}

uint32_t seam_recall(uint64_t key) {
    key ^= salt ^ channel_header()->cache_salt;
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
