/* seam_remember and seam_recall. An entry is one word, so it is read and written whole. */
#include "record/handle_cache.h"

#include <seam/runtime.h>

#include "syscall/syscall.h"
#include "wire/walkers.h"

static LARGE WireMemoSet sets[WIRE_MEMO_SETS];
/* It is mixed into every key, so that forgetting touches no page. */
static _Atomic uint64_t salt;

void memo_forget(void) {
    salt = seam_key_add(salt, 1);
}

uintptr_t memo_salt_address(void) {
    return (uintptr_t)&salt;
}

uintptr_t memo_address(void) {
    return (uintptr_t)sets;
}

uint32_t seam_recall(uint64_t key) {
    key ^= salt;
    return wire_memo_find(sets[key % WIRE_MEMO_SETS], key);
}

void seam_remember(uint64_t key, uint32_t handle) {
    key ^= salt;
    _Atomic uint64_t *set = sets[key % WIRE_MEMO_SETS];
    /* The newest entry goes first, and the oldest falls off the end. */
    uint64_t entry = wire_memo_entry(key, handle);
    for (int way = 0; way < WIRE_MEMO_WAYS && handle && entry; way++) {
        entry = atomic_exchange_explicit(&set[way], entry, memory_order_relaxed);
    }
}
