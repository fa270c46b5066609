/* A frame's unwind information at one address, boiled down to a few bytes, and their cache. */
#pragma once

#include <stdatomic.h>

#include "walk/cfi.h"

typedef enum RuleKind {
    RULE_NONE,      /* no unwind entry covers the address */
    RULE_SIMPLE,    /* all that is needed is in the Rule */
    RULE_COMPLEX,   /* the entry has to be run in full */
    RULE_SIGNAL,    /* likewise, and the caller was interrupted rather than calling */
    RULE_OUTERMOST, /* the entry says that there is no caller */
} RuleKind;

enum {
    RULE_BASE_SP = SEAM_KEPT_REGISTERS,
    RULE_MAX_SLOT = 16, /* a simple frame saves registers within this many words below the CFA */
    RULE_CACHE_BITS = 13,
};

typedef struct Rule {
    uint32_t module;
    uint32_t function_offset;
    int32_t cfa_offset;
    uint8_t kind;
    uint8_t cfa_base;   /* the index of a kept register, or RULE_BASE_SP */
    bool is_unloadable; /* other code may have come to this address since */
    /* Where each is saved, in words below the CFA. Zero: the register is unchanged. */
    uint8_t return_slot;
    uint8_t slots[SEAM_KEPT_REGISTERS];
} Rule;

/* Fills in all but `module` and `is_unloadable`. */
void rule_compile(const SeamMemory *memory, uintptr_t eh_frame_hdr, uintptr_t pc, Rule *rule);

/*
 * Direct-mapped and shared by all threads. A writer swaps an entry's pc for RULE_BEING_WRITTEN, so
 * a reader that sees its own pc before and after copying has a whole rule. Zeroed memory is empty.
 */
#define RULE_BEING_WRITTEN UINTPTR_MAX

typedef struct RuleEntry {
    _Alignas(32) _Atomic uintptr_t pc;
    Rule rule;
} RuleEntry;

typedef struct RuleCache {
    RuleEntry entries[1 << RULE_CACHE_BITS];
} RuleCache;

/* No multiplication: each frame of a walk waits for this. */
static inline RuleEntry *rule_cache_entry(RuleCache *cache, uintptr_t pc) {
    return &cache->entries[(pc ^ pc >> RULE_CACHE_BITS) & ((1U << RULE_CACHE_BITS) - 1)];
}

static inline bool rule_cache_get(RuleCache *cache, uintptr_t pc, Rule *rule) {
    const RuleEntry *entry = rule_cache_entry(cache, pc);
    if (atomic_load_explicit(&entry->pc, memory_order_acquire) != pc) {
        return false;
    }
    *rule = entry->rule;
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&entry->pc, memory_order_relaxed) == pc;
}

void rule_cache_put(RuleCache *cache, uintptr_t pc, const Rule *rule);
