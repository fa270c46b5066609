/* A frame's unwind information at one address, boiled down to a few bytes, and their cache. */
#pragma once

#include <stdatomic.h>

#include "walk/cfi.h"

typedef enum RuleKind {
    RULE_NONE,       /* no unwind entry covers the address */
    RULE_SIMPLE,     /* all that is needed is in the Rule */
    RULE_LINKED,     /* likewise, but the return address is still in the link register */
    RULE_COMPLEX,    /* the entry has to be run in full */
    RULE_SIGNAL,     /* likewise, and the caller was interrupted rather than calling */
    RULE_OUTERMOST,  /* the entry says that there is no caller */
    RULE_OVERRIDDEN, /* a runtime knows better, and the entry is only the fall-back */
} RuleKind;

enum {
    /* Pushed registers are within this many words below the CFA. Stored ones may be any further. */
    RULE_NEAR_SLOTS = 16,
    RULE_MAX_SLOT = ARCH_HAS_LINK ? (ArchSlot)-1 : RULE_NEAR_SLOTS,
    RULE_CACHE_BITS = 13,
};

enum {
    RULE_BASED_ON_FP = 1, /* offsets count from the frame pointer, not the stack pointer */
    RULE_UNLOADABLE = 2,  /* other code may have come to this address since */
    RULE_GIVEN = 4,       /* a runtime gave its entry, which holds for as long as `version` does */
};

/* The part of a rule that each walked frame keeps, in SeamNativeFrame.reserved. */
typedef struct __attribute__((may_alias)) FrameNote {
    _Alignas(uint64_t) uint32_t module;
    uint8_t kind;
    uint8_t flags;
    uint8_t snapshot; /* if the rule is not simple: which one holds the caller's registers */
    /* Where each is saved, in words below the CFA. Zero: the register is unchanged. */
    ArchSlot return_slot;
    ArchSlot slots[SEAM_KEPT_REGISTERS];
    uint16_t version; /* the low bits of SeamCaller.entry_version */
} FrameNote;

_Static_assert(sizeof(FrameNote) == sizeof(((SeamNativeFrame *)0)->reserved),
               "a note must fill its place");

typedef struct Rule {
    FrameNote note;
    uint32_t function_offset;
    uint32_t return_offset; /* from the base to the return slot; a multiple of the word */
} Rule;

/* From the entry at `address`, fills in a rule that is zero but for its module and flags. */
void rule_compile(const SeamMemory *memory, uintptr_t address, uintptr_t pc, Rule *rule);

/*
 * Direct-mapped and shared by all threads. A writer swaps an entry's pc for RULE_BEING_WRITTEN, so
 * a reader that sees its own pc before and after copying has a whole rule. Zeroed memory is empty.
 */
#define RULE_BEING_WRITTEN (UINTPTR_MAX / 2)

typedef struct RuleEntry {
    _Alignas(32) _Atomic uintptr_t pc;
    Rule rule;
} RuleEntry;

typedef struct RuleCache {
    RuleEntry entries[1 << RULE_CACHE_BITS];
} RuleCache;

/*
 * By the address after the pc, which for a caller is its return address as it lies on the stack:
 * each frame of a walk waits for this. The low bits of code addresses are random enough.
 */
static inline RuleEntry *rule_cache_entry(RuleCache *cache, uintptr_t after_pc) {
    return (RuleEntry *)((char *)cache->entries + after_pc / ARCH_CODE_ALIGNMENT *
                                                      sizeof(RuleEntry) % sizeof cache->entries);
}

/* Ask this before reading an entry's rule, and the next after. Each field is valid in between. */
static inline bool rule_entry_is_for(const RuleEntry *entry, uintptr_t pc) {
    return atomic_load_explicit(&entry->pc, memory_order_acquire) == pc;
}

static inline bool rule_entry_is_still_for(const RuleEntry *entry, uintptr_t pc) {
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&entry->pc, memory_order_relaxed) == pc;
}

static inline bool rule_cache_get(RuleCache *cache, uintptr_t pc, Rule *rule) {
    const RuleEntry *entry = rule_cache_entry(cache, pc + 1);
    if (!rule_entry_is_for(entry, pc)) {
        return false;
    }
    *rule = entry->rule;
    return rule_entry_is_still_for(entry, pc);
}

void rule_cache_put(RuleCache *cache, uintptr_t pc, const Rule *rule);
