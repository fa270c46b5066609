/* In a walk, puts each open scope inside the C frame that entered it. Both sides use it. */
#pragma once

#include "arch/arch.h"
#include "wire/scope_frame.h"

#define NO_HOST SIZE_MAX

/* Set the first two fields. */
typedef struct Placement {
    SeamWalk *walk;
    bool sees_all_callers; /* the native stack is not cut, and no fiber is running */
    size_t next;           /* the native frame to look at first */
    size_t host;           /* of the last scope */
} Placement;

/* Where calls push nothing, an interrupted function may have the stack pointer of its caller. */
static inline bool placement_is_inside(const SeamWalk *walk, size_t index, uintptr_t cfa) {
    const SeamNativeFrame *native = &walk->native[index];
    return native->sp < cfa ||
           (ARCH_HAS_LINK && index + 1 < walk->native_count && native[1].sp == native->sp);
}

/* Looks outward from `next`, which it moves on. The stack pointers rise on the way. */
static inline size_t placement_find_host(Placement *placement, const Frame *frame) {
    const SeamWalk *walk = placement->walk;
    size_t caller = placement->next;
    while (caller < walk->native_count && placement_is_inside(walk, caller, frame->cfa)) {
        caller++;
    }
    if (caller == walk->native_count) {
        return walk->native_count - 1; /* on its resumer's stack */
    }
    const SeamNativeFrame *found = &walk->native[caller];
    const bool is_at_top = found->sp == frame->cfa || ARCH_HAS_LINK; /* see SEAM_HERE_ */
    /* The pc is just before the return address, or at the one that makecontext has planted. */
    if (caller > 0 && is_at_top && frame->return_address - found->pc <= 1) {
        placement->next = caller;
        return caller - 1;
    }
    /* The function that entered it has returned. A block cannot outlast that, except by longjmp. */
    if ((frame->flags & FRAME_IS_BLOCK) && placement->sees_all_callers) {
        return NO_HOST;
    }
    placement->next = caller;
    return caller > 0 && (found->sp > frame->cfa || (frame->flags & FRAME_IS_BLOCK)) ? caller - 1
                                                                                     : caller;
}

/* Give it the frames innermost first. Sets `host`, or returns false for a frame to leave out. */
static inline bool placement_advance(Placement *placement, const Frame *frame) {
    const size_t host =
        frame->flags & SEAM_WALKED ? NO_HOST : placement_find_host(placement, frame);
    if (host != NO_HOST && host > placement->host) {
        placement->host = host;
    }
    return host != NO_HOST;
}
