/* What the collector reads in a recorded process to run its walkers. No file stores any of it. */
#pragma once

#include "wire/wire.h"

enum {
    WIRE_MAX_WALKERS = 8 + 1, /* one is for scopes */
    WIRE_MAX_OVERRIDES = 8,
    WIRE_WALKER_NAME_SIZE = 16,
    WIRE_CACHE_SETS = 1 << 13,
    WIRE_CACHE_WAYS = 4,
};

typedef struct WireWalker {
    char name[WIRE_WALKER_NAME_SIZE]; /* of a SeamAdapter */
    _Atomic uint64_t context;         /* its address; set last */
} WireWalker;

typedef struct WireWalkers {
    uint64_t cache;      /* the address of seam_remember's sets */
    uint64_t cache_salt; /* of a word that is XORed with each key */
    uint64_t loads;      /* of the buckets of walk/load_table.h */
    /* These two are as in Unwinder. */
    uint64_t initial_sp;
    uint64_t context_return;
    _Atomic uint64_t overrides[WIRE_MAX_OVERRIDES]; /* by seam_unwind_override, or zero */
    WireWalker walkers[WIRE_MAX_WALKERS];
} WireWalkers;

#define WIRE_SCOPES_WALKER "scopes"

/* That walker's context: where a thread's open scopes are found. */
typedef struct WireScopes {
    uint64_t frames; /* these four are offsets from the thread pointer */
    uint64_t foot;
    uint64_t room;

    uint64_t depth;
    uint64_t is_on;
} WireScopes;

/* A key's low bits pick a set. An entry is one word, with the key's high half beside the handle. */
typedef _Atomic uint64_t WireCacheSet[WIRE_CACHE_WAYS];

static inline uint64_t wire_cache_entry(uint64_t key, uint32_t handle) {
    return (key & ~(uint64_t)UINT32_MAX) | handle;
}

static inline uint32_t wire_cache_find(const _Atomic uint64_t *set, uint64_t key) {
    for (int way = 0; way < WIRE_CACHE_WAYS; way++) {
        const uint64_t entry = atomic_load_explicit(&set[way], memory_order_relaxed);
        if ((entry ^ key) <= UINT32_MAX) {
            return (uint32_t)entry;
        }
    }
    return 0;
}
