/* One open scope on a thread's shadow stack. The collector reads those of blocked threads. */
#pragma once

#include <seam/runtime.h>

#include "wire/nodes.h"

/* What is being entered: a site's or function's address, or with a high bit set, something else. */
typedef uint64_t Identity;

/* These join SEAM_TIMED, SEAM_UNCOUNTED and SEAM_WALKED in a frame's flags. */
enum {
    FRAME_IS_RUNNING = 1 << 3,       /* this frame opened its node's clock */
    FRAME_IS_BLOCK = SEAM_IS_BLOCK_, /* it ends with its C function at the latest */
    FRAME_IS_NATIVE = 1 << 5, /* an instrumented function; its `cfa` is only its stack pointer */
    FRAME_IS_FIBER = 1 << 6,  /* no scope, but the foot of a fiber's frames */
    FRAME_IS_PHASE = SEAM_IS_PHASE_,
    FRAME_IS_WATCHED = 1 << 8,
    FRAME_HAS_POSITION = 1 << 9,
    FRAME_IN_STREAM = 1 << 10,  /* it, or an outer call of the same scope, has a position */
    FRAME_IS_FLAT = 1 << 11,    /* it is running, and its clocks are those of flat.h */
    FRAME_RUNS_TOTAL = 1 << 12, /* of those, it opened its function's total too */
};

typedef struct Frame {
    WireNode *node;
    const WireNode *outer_node; /* these three stay after it is left, for the next entry to reuse */
    Identity identity;
    uint32_t flags;
    uint32_t paused; /* if it is flat: the id of the node whose clock it stopped, or zero */
    /* The C function that entered it: the stack pointer and the return address in its caller. */
    uintptr_t cfa;
    uintptr_t return_address;
    union {
        const void *anchor;     /* of a block */
        const void *activation; /* if it is watched */
        SeamFiber *fiber;
    };
    union {
        SeamLocator *locate;
        int64_t started;   /* of a phase */
        size_t outer_foot; /* of a fiber: the index of the one under it */
    };
    int64_t position;
} Frame;

_Static_assert(sizeof(Frame) == sizeof(SeamFrame_) &&
                   offsetof(Frame, anchor) == offsetof(SeamFrame_, anchor) &&
                   offsetof(WireNode, sums.count) == 0 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "programs have the layout of seam.h compiled in");
