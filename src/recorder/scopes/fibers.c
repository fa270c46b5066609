/*
 * A running fiber's frames are on its thread's stack, above a foot. A suspended one keeps copies.
 */
#include <stdlib.h>

#include "scopes/calls.h"

typedef struct SavedFrame {
    Frame frame;
    SeamFunction function; /* its node is gone if its thread ends */
} SavedFrame;

struct SeamFiber {
    SavedFrame *saved;
    size_t count;
    size_t capacity;
};

SeamFiber *seam_fiber_create(void) {
    return calloc(1, sizeof(SeamFiber));
}

static Frame *outer_foot(const Frame *foot) {
    return calls.frames + foot->outer_foot;
}

static bool is_running_here(const SeamFiber *fiber) {
    const Frame *foot = calls.foot;
    while (foot > calls.frames && foot->fiber != fiber) {
        foot = outer_foot(foot);
    }
    return foot > calls.frames;
}

void seam_fiber_resume(SeamFiber *fiber) {
    if (!fiber || is_running_here(fiber) || !calls_make_room()) {
        return;
    }
    calls_push_foot(fiber);
    for (size_t i = 0; i < fiber->count; i++) {
        Frame *frame = &fiber->saved[i].frame;
        /*
         * A VM's coroutine has no C stack of its own: it goes on in the C function that resumes it.
         */
        if (!(frame->flags & (FRAME_IS_BLOCK | FRAME_IS_NATIVE))) {
            frame->cfa = (uintptr_t)__builtin_dwarf_cfa();
            frame->return_address = 0;
        }
        calls_push_again(frame, fiber->saved[i].function);
    }
    fiber->count = 0;
}

/* If there is no memory for the copies, the fiber's open scopes just end. */
static void suspend_innermost(void) {
    Frame *foot = calls.foot;
    SeamFiber *fiber = foot->fiber;
    const size_t count = seam_depth_;
    SavedFrame *larger =
        count > fiber->capacity ? reallocarray(fiber->saved, 2 * count, sizeof *larger) : NULL;
    if (larger) {
        fiber->saved = larger;
        fiber->capacity = 2 * count;
    }
    foot = calls.foot; /* an instrumented malloc may have moved the stack */
    for (fiber->count = 0; fiber->count < count && count <= fiber->capacity; fiber->count++) {
        fiber->saved[fiber->count] =
            (SavedFrame){foot[1 + fiber->count], foot[1 + fiber->count].node->function};
    }
    calls_pop_to(foot);
    calls_set_foot(outer_foot(foot), foot - 1);
}

void seam_fiber_suspend(SeamFiber *fiber) {
    while (fiber && is_running_here(fiber)) {
        suspend_innermost();
    }
}

void seam_fiber_destroy(SeamFiber *fiber) {
    seam_fiber_suspend(fiber);
    free(fiber ? fiber->saved : NULL);
    free(fiber);
}
