/* The sampled blocks of a recording, once each has been matched with its free. */
#pragma once

#include "model/profile.h"
#include "wire/allocations.h"

/* Places in the order of all allocations and frees. A free comes just after the id that it saw. */
typedef int64_t Turn;
#define NEVER INT64_MAX

/* A sampled block, and what it stands for. */
typedef struct Block {
    Entry entry; /* without a value */
    Turn allocated_at;
    Turn freed_at;
    double bytes;
    double objects;
    WireId process;
    WirePhase allocated_in;
    WirePhase freed_in;
    bool is_held; /* when its process's own work ended */
} Block;

typedef ARRAY(Block) Blocks;

/* Sets `is_held` for the blocks that were never freed, or only by their process's last teardown. */
void blocks_find_held(Blocks *blocks);
