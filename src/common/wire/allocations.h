/* The records that `seam record --alloc` adds. No file stores them. */
#pragma once

#include "wire/wire.h"

/* What a thread is doing as it allocates or frees. */
typedef enum WirePhase {
    WIRE_PHASE_WORK,
    WIRE_PHASE_TEARDOWN, /* of a VM, which its host may outlive */
    WIRE_PHASE_EXIT      /* it runs exit handlers and static destructors */
} WirePhase;

/* A block that was sampled, as one of its size is with probability 1 - exp(-size / interval). */
typedef struct WireAllocation {
    uint64_t size;
    uint64_t interval;
    WireId id;     /* also that of its WireStack, if it has one */
    WireId thread; /* zero if it is not sampled */
    uint32_t phase;
} WireAllocation;

typedef struct WireFree {
    WireId allocation;
    WireId last_id; /* at that moment, which orders it without a read of the clock */
    uint32_t phase;
} WireFree;
