/* Entering and leaving. All that a known path needs is in this file, and takes no lock. */
#include <string.h>

#include "scopes/calls.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT __attribute__((always_inline)) static inline

#define HANDLE_BIT (UINT64_C(1) << 62)
#define NAME_BIT (UINT64_C(1) << 63)

THREAD_LOCAL Calls calls;
bool calls_are_wanted;

/* The frame above the top has its node, identity and place. Opens it, and shows it to samples. */
HOT SeamToken open_frame(Frame *frame, uint64_t flags, bool is_timed) {
    WireNode *node = frame->node;
    node->sums.count += !(flags & SEAM_UNCOUNTED);
    /* If the node's clock runs already, this is a recursive call. */
    const bool starts_clock = is_timed && node->sums.ticks >= 0;
    frame->flags = flags | (starts_clock ? FRAME_IS_RUNNING : 0);
    atomic_signal_fence(memory_order_release);
    calls.top = frame;
    if (starts_clock) {
        const int64_t now = forest_now();
        frame->started = now;
        node->sums.ticks -= now;
    }
    return (SeamToken)(frame - calls.foot);
}

HOT void close_frame(const Frame *frame) {
    if (frame->flags & FRAME_IS_RUNNING) {
        const int64_t now = forest_now();
        WireNode *node = frame->node;
        node->sums.ticks += now;
        if (UNLIKELY(frame->flags & FRAME_IS_PHASE) && now - frame->started > node->largest) {
            node->largest = now - frame->started;
        }
    }
}

HOT void pop_to(Frame *kept) {
    for (const Frame *frame = calls.top; frame > kept; frame--) {
        close_frame(frame);
    }
    calls.top = kept;
}

void calls_pop_to(Frame *kept) {
    pop_to(kept);
}

HOT SeamToken push(const Edge *edge, Identity identity, uint64_t flags, uintptr_t cfa,
                   uintptr_t return_address, const void *anchor) {
    Frame *frame = calls.top + 1;
    frame->node = edge->node;
    frame->identity = identity;
    frame->cfa = cfa;
    frame->return_address = return_address;
    frame->anchor = anchor;
    return open_frame(frame, flags, edge->is_timed);
}

/* NULL for a path that is new to this thread. */
HOT const Edge *known_edge(Identity identity) {
    if (UNLIKELY(calls.top == calls.last)) {
        return NULL;
    }
    const Edge *edge = edges_find(&calls.edges, calls.top->node, identity);
    return LIKELY(edge->parent) ? edge : NULL;
}

__attribute__((noinline)) static SeamToken push_new(const Frame *frame, const Subject *subject) {
    const Edge edge =
        calls_make_room() ? calls_find_edge(frame->identity, frame->flags, subject) : (Edge){0};
    return edge.node ? push(&edge, frame->identity, frame->flags, frame->cfa, frame->return_address,
                            frame->anchor)
                     : 0;
}

void calls_push_again(const Frame *frame, SeamFunction function) {
    Frame again = *frame;
    again.flags =
        (frame->flags | SEAM_UNCOUNTED) & ~(uint64_t)(FRAME_IS_RUNNING | FRAME_IS_WATCHED);
    if (push_new(&again, &(Subject){.function = function})) {
        calls.top->position = frame->position;
        seam_watch(frame->flags & FRAME_IS_WATCHED ? calls.top - calls.foot : 0, frame->locate,
                   frame->activation);
    }
}

/*
 * Leaves the blocks that a longjmp has skipped: those of C frames deeper than this one, of another
 * call at the same depth, or of this very block.
 */
__attribute__((noinline)) static void leave_skipped_blocks(uintptr_t cfa, uintptr_t return_address,
                                                           const void *anchor) {
    for (Frame *frame = calls.top;
         frame > calls.foot && (frame->flags & FRAME_IS_BLOCK) && frame->cfa <= cfa; frame--) {
        if (frame->cfa < cfa || frame->return_address != return_address ||
            frame->anchor == anchor) {
            pop_to(frame - 1);
        }
    }
}

__attribute__((noinline)) static SeamToken
enter_site_slowly(const SeamSite_ *site, void *anchor, uintptr_t cfa, uintptr_t return_address) {
    if (!forest_is_on) {
        return 0;
    }
    if (calls.top) {
        leave_skipped_blocks(cfa, return_address, anchor);
    }
    const Frame frame = {.identity = (uintptr_t)site,
                         .flags = site->flags | FRAME_IS_BLOCK,
                         .cfa = cfa,
                         .return_address = return_address,
                         .anchor = anchor};
    const Edge *edge = known_edge(frame.identity);
    return edge ? push(edge, frame.identity, frame.flags, cfa, return_address, anchor)
                : push_new(&frame, &(Subject){.site = site});
}

SeamToken seam_enter_site_(const SeamSite_ *site, void *anchor, void *frame, void *return_address) {
    const Edge *edge = known_edge((uintptr_t)site);
    if (UNLIKELY(!edge || !forest_is_on || calls.top->cfa <= (uintptr_t)frame)) {
        return enter_site_slowly(site, anchor, (uintptr_t)frame, (uintptr_t)return_address);
    }
    return push(edge, (uintptr_t)site, site->flags | FRAME_IS_BLOCK, (uintptr_t)frame,
                (uintptr_t)return_address, anchor);
}

HOT SeamToken enter(Identity identity, unsigned flags, uintptr_t cfa, uintptr_t return_address,
                    Subject subject) {
    if (UNLIKELY(!forest_is_on)) {
        return 0;
    }
    const Edge *edge = known_edge(identity);
    if (LIKELY(edge)) {
        return push(edge, identity, flags, cfa, return_address, NULL);
    }
    const Subject copy = subject; /* so that only this path has it in memory */
    return push_new(
        &(Frame){
            .identity = identity, .flags = flags, .cfa = cfa, .return_address = return_address},
        &copy);
}

SeamToken seam_enter_(SeamFunction function, unsigned flags, void *frame, void *return_address) {
    return enter(HANDLE_BIT | (uint64_t)(flags & SEAM_TIMED) << 32 | function,
                 flags & (SEAM_TIMED | SEAM_UNCOUNTED | SEAM_WALKED), (uintptr_t)frame,
                 (uintptr_t)return_address, (Subject){.function = function});
}

Identity identity_of_name(const char *name, unsigned variant) {
    uint64_t key = variant;
    size_t left = strlen(name);
    for (uint64_t word = 0; left >= sizeof word; left -= sizeof word, name += sizeof word) {
        memcpy(&word, name, sizeof word);
        key = seam_key_add(key + 1, word);
    }
    uint64_t rest = 0;
    while (left > 0) {
        rest = rest << 8 | (uint8_t)name[--left];
    }
    return seam_key_add(seam_key_add(key + 1, rest), variant) | NAME_BIT;
}

SeamToken seam_enter_named_(const char *name, unsigned flags, void *frame, void *return_address) {
    return enter(identity_of_name(name, flags & SEAM_TIMED), flags & (SEAM_TIMED | SEAM_UNCOUNTED),
                 (uintptr_t)frame, (uintptr_t)return_address, (Subject){.name = name});
}

void seam_leave(SeamToken token) {
    const size_t depth = (size_t)(calls.top - calls.foot);
    if (LIKELY(token == depth && token != 0)) {
        const Frame *frame = calls.top;
        close_frame(frame);
        calls.top = (Frame *)frame - 1;
    } else if (token != 0 && token < depth) {
        calls_pop_to(calls.foot + token - 1);
    }
}

SeamToken seam_mark(void) {
    return (SeamToken)(calls.top - calls.foot) + 1;
}

void seam_watch(SeamToken token, SeamLocator *locate, const void *activation) {
    if (token == 0 || token > (size_t)(calls.top - calls.foot) ||
        (calls.foot[token].flags & FRAME_IS_BLOCK)) {
        return;
    }
    Frame *frame = calls.foot + token;
    frame->flags &= ~(uint64_t)FRAME_IS_WATCHED;
    atomic_signal_fence(memory_order_release);
    frame->locate = locate;
    frame->activation = activation;
    atomic_signal_fence(memory_order_release);
    frame->flags |= locate ? FRAME_IS_WATCHED : 0;
}

void calls_enter_native(uintptr_t function, uintptr_t sp) {
    while (UNLIKELY(calls.top && calls.top->cfa < sp && (calls.top->flags & FRAME_IS_NATIVE))) {
        calls.top--; /* a longjmp has skipped it */
    }
    enter(function, FRAME_IS_NATIVE | SEAM_WALKED, sp, 0, (Subject){.native = function});
}

void calls_leave_native(uintptr_t function) {
    Frame *frame = calls.top;
    while (frame > calls.foot && UNLIKELY(frame->identity != function)) {
        frame--;
    }
    if (frame > calls.foot) {
        pop_to(frame - 1);
    }
}
