/* All threads' trees, and the clock that they share. Each function here takes the lock itself. */
#pragma once

#include "scopes/tree.h"

/* Whether scopes are being entered. Hidden, so that a probe reads it with one instruction. */
extern __attribute__((visibility("hidden"))) bool forest_is_on;
extern __attribute__((visibility("hidden"))) WireClock forest_clock;

static inline int64_t forest_now(void) {
    return wire_clock_read(&forest_clock, arch_ticks());
}

/* A tree for the calling thread, or NULL. */
Tree *forest_plant(void);
bool forest_add_block(Tree *tree);

/* Keeps the figures of a tree whose thread is ending, and frees it. */
void forest_retire(Tree *tree);

/* Starts or stops the clock. */
void forest_switch(bool is_on);

void forest_clear(void);

/* All threads' samples, in scopes or not, since the last clear. These two take no lock. */
typedef struct Sampled {
    int64_t count;
    int64_t time;
} Sampled;

void forest_count_sample(int64_t weight);
Sampled forest_sampled(void);

/* The ticks of a thousand probes, which each block carries to the reports. */
void forest_set_probe_costs(int64_t counted, int64_t timed);

/* Calls `visit` with each block, of live and ended threads, and the time on its clock. */
typedef void BlockVisitor(void *context, WireNodes *block, int64_t now);
void forest_visit(BlockVisitor *visit, void *context);

/* Copies a block's first `count` nodes with their final figures. */
void block_copy_settled(WireNodes *to, const WireNodes *from, uint32_t count, int64_t now);

/* A block in shared memory may have been written over. */
static inline uint32_t block_count(const WireNodes *block) {
    const uint32_t count = block->count;
    return count < BLOCK_CAPACITY ? count : BLOCK_CAPACITY;
}

static inline size_t block_size(uint32_t count) {
    return sizeof(WireNodes) + count * sizeof(WireNode);
}

/* As the process ends: sends the blocks that found no lane. */
void forest_hand_over(void);

/* In a forked child, whose parent's trees are not its own. */
void forest_abandon(void);
