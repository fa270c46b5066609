/* Puts the open scopes into a sample. */
#include "api/walk.h"
#include "record/runtimes.h"
#include "scopes/calls.h"
#include "scopes/flat.h"
#include "walk/scope_placement.h"
#include "wire/walkers.h"

static void add_sample(int64_t weight) {
    const Frame *top = calls_top();
    forest_count_sample(weight);
    if (!top) {
        return;
    }
    top->node->sums.sampled += weight;
    if (node_is_flat(top->node)) {
        flat_add_sample(weight);
    }
}

static void calls_walk(SeamWalk *walk, void *context) {
    (void)context;
    const Walk *whole = (const Walk *)walk;
    Placement placement = {.walk = walk,
                           .sees_all_callers = !whole->native.is_cut && calls.foot == calls.frames};
    if (!forest_is_on) {
        return;
    }
    if (walk->weight > 0) {
        add_sample(walk->weight);
    }
    for (const Frame *frame = calls_top(); frame && frame > calls.frames; frame--) {
        if (!frame->node->function || !placement_advance(&placement, frame)) {
            continue;
        }
        const SeamPosition position = frame->flags & FRAME_IS_WATCHED
                                          ? frame->locate(frame->activation)
                                          : (SeamPosition){0, SEAM_NO_OFFSET};
        seam_walk_push(walk, placement.host, frame->node->function, position.line, position.offset);
    }
}

void calls_register_walker(void) {
    static WireScopes variables;
    const uintptr_t thread_pointer = (uintptr_t)__builtin_thread_pointer();
    variables = (WireScopes){.frames = (uintptr_t)&calls.frames - thread_pointer,
                             .foot = (uintptr_t)&calls.foot - thread_pointer,
                             .room = (uintptr_t)&calls.room - thread_pointer,

                             .depth = (uintptr_t)&seam_depth_ - thread_pointer,
                             .is_on = (uintptr_t)&forest_is_on};
    runtimes_add_walker(calls_walk, NULL, &variables, WIRE_SCOPES_WALKER);
}
