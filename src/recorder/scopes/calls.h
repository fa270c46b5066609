/* A thread's open scopes: the shadow stack, whose top is the cursor in its tree. */
#pragma once

#include "scopes/forest.h"

typedef struct Calls {
    Frame *foot;   /* of the running fiber. seam_depth_ and tokens count from here */
    uint32_t room; /* the highest that seam_depth_ can go; zero before the first call */
    Frame *last;
    Edges edges;
    Frame *frames; /* the first is the root */
    Tree *tree;
    /* While a timed flat frame is open: the innermost one's node, and the cut that it is under. */
    WireNode *timed_flat_node;
    WireNode *cut;
    int64_t flat_samples;
} Calls;

extern __attribute__((visibility("hidden"))) THREAD_LOCAL Calls calls;
extern __attribute__((visibility("hidden"))) bool calls_are_wanted;

/* NULL before the thread's first call. */
static inline Frame *calls_top(void) {
    return calls.foot ? calls.foot + seam_depth_ : NULL;
}

/* Moves to another fiber's foot, in an order that is safe for a sample in between. */
static inline void calls_set_foot(Frame *foot, const Frame *top) {
    seam_depth_ = 0;
    atomic_signal_fence(memory_order_seq_cst);
    calls.foot = foot;
    calls.room = calls.last - foot;
    seam_stack_ =
        (SeamStack_){.frames = (SeamFrame_ *)foot, .room = calls.room, .is_on = &forest_is_on};
    atomic_signal_fence(memory_order_seq_cst);
    seam_depth_ = top - foot;
}

/* What a new node needs. The function is defined only then, from whichever of these is given. */
typedef struct Subject {
    SeamFunction function;
    const SeamSite_ *site; /* also for a name that is known only at run time */
    uintptr_t native;
} Subject;

SeamFunction calls_define(Identity identity, const Subject *subject);

/* Gives the thread its tree, and room for another frame. False if memory is short. */
bool calls_make_room(void);

/* The edge from the top frame, which is made if it is new. Its node is NULL if memory is short. */
Edge calls_find_edge(Identity identity, unsigned flags, const Subject *subject);

/* The node of a measure, or NULL. */
WireNode *calls_find_measure(const char *name, WireNodeKind kind);

/* Notes one run of a phase, which its node has added up already. */
void calls_end_phase(WireNode *node, int64_t ticks);

/* Pushes a frame of this or another thread's again, without counting it. */
void calls_push_again(const Frame *frame, SeamFunction function);

/* Starts a fiber's frames above the top. There must be room. */
void calls_push_foot(SeamFiber *fiber);

/* Leaves the frames above `kept`, which is in the running fiber. */
void calls_pop_to(Frame *kept);

/* For -finstrument-functions. */
void calls_enter_native(uintptr_t function, uintptr_t sp);
void calls_leave_native(uintptr_t function);

/* The same in the common case, which arises only once those two have run. False in any other. */
static inline bool calls_try_enter_native(uintptr_t function, uintptr_t sp) {
    const SeamToken depth = seam_depth_;
    if (__builtin_expect(depth >= calls.room, 0)) {
        return false;
    }
    Frame *top = calls.foot + depth;
    if (__builtin_expect(top[1].identity != function || top[1].outer_node != top->node ||
                             top->cfa < sp || !forest_is_on,
                         0)) {
        return false;
    }
    top[1].cfa = sp;
    top[1].node->sums.count++;
    atomic_signal_fence(memory_order_release);
    seam_depth_ = depth + 1;
    return true;
}

static inline bool calls_try_leave_native(uintptr_t function) {
    const SeamToken depth = seam_depth_;
    if (__builtin_expect(depth == 0 || calls.foot[depth].identity != function, 0)) {
        return false;
    }
    seam_depth_ = depth - 1;
    return true;
}

/* Registers the walker that puts open scopes into sampled stacks. */
void calls_register_walker(void);

Identity identity_of_name(const char *name, unsigned variant);
