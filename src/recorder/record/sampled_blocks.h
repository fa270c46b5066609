/* The sampled blocks that have not been freed. Any thread may call these, and none waits. */
#pragma once

#include <seam/allocator.h>

#include "wire/wire.h"

enum { BLOCKS_ROWS = 1 << SEAM_BLOCK_ROW_BITS_ };

/* For each row of the table, a bit for each of its slots that is taken. */
extern atomic_uchar blocks_taken[BLOCKS_ROWS] __attribute__((visibility("hidden")));

/* False for nearly all blocks, at the cost of one load. */
static inline bool blocks_may_hold(const void *block) {
    return atomic_load_explicit(&blocks_taken[seam_block_row_(block)], memory_order_relaxed) != 0;
}

/* Returns false if there is no room. */
bool blocks_add(const void *block, WireId id);

/* Returns the id that the block was added with, or zero. */
WireId blocks_remove(const void *block);

uint32_t blocks_count(void);
