#include "record/sampled_blocks.h"

#include <limits.h>

#include "syscall/syscall.h"

typedef struct Slot {
    const void *_Atomic block; /* NULL while the slot is free, or being filled */
    WireId id;
} Slot;

/* By column, since most rows never need their second slot and so its page is never touched. */
typedef struct Table {
    Slot slots[CHAR_BIT][BLOCKS_ROWS];
} Table;

LARGE atomic_uchar blocks_taken[BLOCKS_ROWS];
static Table *_Atomic table;
static atomic_uint count;

static bool make_table(void) {
    Table *made = sys_allocate(sizeof *made);
    Table *none = NULL;
    if (!atomic_compare_exchange_strong(&table, &none, made)) {
        sys_free(made, sizeof *made);
    }
    return table != NULL;
}

bool blocks_add(const void *block, WireId id) {
    const uint32_t row = seam_block_row_(block);
    if (!table && !make_table()) {
        return false;
    }
    for (unsigned column = 0; column < CHAR_BIT; column++) {
        if (!(atomic_fetch_or(&blocks_taken[row], 1U << column) >> column & 1)) {
            Slot *slot = &table->slots[column][row];
            slot->id = id;
            atomic_store_explicit(&slot->block, block, memory_order_release);
            count++;
            return true;
        }
    }
    return false;
}

/* Only a block's owner frees it, so no other thread is after the same slot. */
WireId blocks_remove(const void *block) {
    const uint32_t row = seam_block_row_(block);
    for (unsigned taken = block ? blocks_taken[row] : 0; taken; taken &= taken - 1) {
        const int column = __builtin_ctz(taken);
        Slot *slot = &table->slots[column][row];
        if (slot->block == block) {
            const WireId id = slot->id;
            atomic_store_explicit(&slot->block, NULL, memory_order_relaxed);
            atomic_fetch_and(&blocks_taken[row], ~(1U << column));
            count--;
            return id;
        }
    }
    return 0;
}

uint32_t blocks_count(void) {
    return count;
}
