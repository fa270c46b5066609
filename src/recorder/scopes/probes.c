/* Entering and leaving. All that a known path needs is in this file, and takes no lock. */
#include <string.h>

#include "record/walker_thread.h"
#include "scopes/flat.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT __attribute__((always_inline)) static inline

#define HANDLE_BIT (UINT64_C(1) << 62)
#define NAME_BIT (UINT64_C(1) << 63)

THREAD_LOCAL Calls calls;
SEAM_API THREAD_LOCAL SeamToken seam_depth_;
SEAM_API THREAD_LOCAL SeamStack_ seam_stack_;
bool calls_are_wanted;

/* Apart, so that a scope that is only counted saves no registers for it. */
__attribute__((noinline)) static SeamToken start_clock(Frame *frame, SeamToken token) {
    WireNode *node = frame->node;
    if (LIKELY(node->sums.ticks >= 0)) { /* or else it runs already, and this call is recursive */
        frame->flags |= FRAME_IS_RUNNING;
        frame->started = forest_now();
        node->sums.ticks -= frame->started;
    }
    return token;
}

/* Apart likewise, for a frame that is flat or a phase. */
__attribute__((noinline)) static void finish_frame(const Frame *frame, int64_t now) {
    if (frame->flags & FRAME_IS_FLAT) {
        flat_stop_clocks(frame, now);
    } else {
        calls_end_phase(frame->node, now - frame->started);
    }
}

HOT void close_frame(const Frame *frame) {
    if (frame->flags & FRAME_IS_RUNNING) {
        const int64_t now = forest_now();
        frame->node->sums.ticks += now;
        if (UNLIKELY(frame->flags & (FRAME_IS_FLAT | FRAME_IS_PHASE))) {
            finish_frame(frame, now);
        }
    }
}

void calls_pop_to(Frame *kept) {
    for (const Frame *frame = calls_top(); frame > kept; frame--) {
        close_frame(frame);
    }
    seam_depth_ = kept - calls.foot;
}

/* What a probe knows of the frame that it is about to push. */
typedef struct Entry {
    Identity identity;
    uint32_t flags;
    uintptr_t cfa;
    uintptr_t return_address;
    const void *anchor;
} Entry;

HOT SeamToken push(Frame *top, SeamToken depth, const Edge *edge, Entry entry, bool is_counted) {
    WireNode *node = edge->node;
    Frame *frame = top + 1;
    frame->node = node;
    frame->outer_node = top->node;
    frame->identity = entry.identity;
    frame->flags = entry.flags;
    frame->cfa = entry.cfa;
    frame->return_address = entry.return_address;
    frame->anchor = entry.anchor;
    node->sums.count += is_counted;
    atomic_signal_fence(memory_order_release); /* a sample sees the frame only once it is whole */
    seam_depth_ = depth + 1;
    if (LIKELY(!edge->is_timed)) {
        return depth + 1;
    }
    return UNLIKELY(edge->is_flat) ? flat_start_clocks(frame, depth + 1)
                                   : start_clock(frame, depth + 1);
}

/* NULL for a path that is new to this thread. */
HOT const Edge *known_edge(const Frame *top, Identity identity) {
    const Edge *edge = edges_find(&calls.edges, top->node, identity);
    return LIKELY(edge->parent) ? edge : NULL;
}

static SeamToken push_slowly(Entry entry, const Subject *subject) {
    const Edge edge =
        calls_make_room() ? calls_find_edge(entry.identity, entry.flags, subject) : (Edge){0};
    return edge.node ? push(calls_top(), seam_depth_, &edge, entry, !(entry.flags & SEAM_UNCOUNTED))
                     : 0;
}

void calls_push_again(const Frame *frame, SeamFunction function) {
    const uint32_t flags =
        (frame->flags | SEAM_UNCOUNTED) &
        ~(uint32_t)(FRAME_IS_RUNNING | FRAME_IS_FLAT | FRAME_RUNS_TOTAL | FRAME_IS_WATCHED);
    const SeamToken token = push_slowly(
        (Entry){frame->identity, flags, frame->cfa, frame->return_address, frame->anchor},
        &(Subject){.function = function});
    if (token) {
        calls_top()->position = frame->position;
        seam_watch(frame->flags & FRAME_IS_WATCHED ? token : 0, frame->locate, frame->activation);
    }
}

void calls_push_foot(SeamFiber *fiber) {
    Frame *foot = calls.foot + seam_depth_ + 1;
    *foot = (Frame){.node = foot[-1].node,
                    .flags = FRAME_IS_FIBER | SEAM_WALKED,
                    .cfa = UINTPTR_MAX,
                    .fiber = fiber,
                    .outer_foot = (size_t)(calls.foot - calls.frames)};
    calls_set_foot(foot, foot);
}

/*
 * The outermost of the blocks that a longjmp has skipped, or NULL. They are those of C frames
 * deeper than this one, of another call at the same depth, or of this very block.
 */
HOT Frame *find_skipped_block(Frame *top, uintptr_t cfa, uintptr_t return_address,
                              const void *anchor) {
    Frame *skipped = NULL;
    for (Frame *frame = top; frame->cfa <= cfa && (frame->flags & FRAME_IS_BLOCK); frame--) {
        if (frame->cfa < cfa || frame->return_address != return_address ||
            frame->anchor == anchor) {
            skipped = frame;
        }
    }
    return skipped;
}

__attribute__((noinline)) static SeamToken
enter_site_slowly(const SeamSite_ *site, void *anchor, uintptr_t cfa, uintptr_t return_address) {
    if (!forest_is_on) {
        return 0;
    }
    Frame *skipped =
        calls.foot ? find_skipped_block(calls_top(), cfa, return_address, anchor) : NULL;
    if (skipped) {
        calls_pop_to(skipped - 1);
    }
    return push_slowly(
        (Entry){(uintptr_t)site, site->flags | FRAME_IS_BLOCK, cfa, return_address, anchor},
        &(Subject){.site = site});
}

/* For an edge that is not in its first slot, or a top frame that is not in one of our callers. */
__attribute__((noinline)) static SeamToken
enter_site_carefully(const SeamSite_ *site, void *anchor, uintptr_t cfa, uintptr_t return_address) {
    Frame *top = calls.foot + seam_depth_;
    const Edge *edge = known_edge(top, (uintptr_t)site);
    if (UNLIKELY(!edge || find_skipped_block(top, cfa, return_address, anchor))) {
        return enter_site_slowly(site, anchor, cfa, return_address);
    }
    return push(top, seam_depth_, edge,
                (Entry){(uintptr_t)site, site->flags | FRAME_IS_BLOCK, cfa, return_address, anchor},
                true);
}

__attribute__((aligned(64))) SeamToken seam_enter_site_(const SeamSite_ *site, void *anchor,
                                                        void *frame, void *return_address) {
    const uintptr_t cfa = (uintptr_t)frame;
    const SeamToken depth = seam_depth_;
    if (UNLIKELY(depth >= calls.room) || UNLIKELY(!forest_is_on)) {
        return enter_site_slowly(site, anchor, cfa, (uintptr_t)return_address);
    }
    Frame *top = calls.foot + depth;
    if (UNLIKELY(top->cfa <= cfa)) {
        return enter_site_carefully(site, anchor, cfa, (uintptr_t)return_address);
    }
    const Edge *edge = edges_first_slot(&calls.edges, top->node, (uintptr_t)site);
    if (UNLIKELY(!edge_is(edge, top->node, (uintptr_t)site))) {
        return enter_site_carefully(site, anchor, cfa, (uintptr_t)return_address);
    }
    return push(top, depth, edge,
                (Entry){(uintptr_t)site, site->flags | FRAME_IS_BLOCK, cfa,
                        (uintptr_t)return_address, anchor},
                true);
}

/* `site` is given unless the identity holds a handle or is a native function's address. */
__attribute__((noinline)) static SeamToken enter_slowly(Identity identity, unsigned flags,
                                                        uintptr_t cfa, uintptr_t return_address,
                                                        const SeamSite_ *site) {
    const bool is_native = flags & FRAME_IS_NATIVE;
    const Subject subject = {
        .site = site, .native = is_native ? identity : 0, .function = (SeamFunction)identity};
    return forest_is_on ? push_slowly((Entry){identity, flags, cfa, return_address, NULL}, &subject)
                        : 0;
}

HOT SeamToken enter(Identity identity, unsigned flags, uintptr_t cfa, uintptr_t return_address,
                    const SeamSite_ *site) {
    const SeamToken depth = seam_depth_;
    const Edge *edge = LIKELY(depth < calls.room && forest_is_on)
                           ? known_edge(calls.foot + depth, identity)
                           : NULL;
    return LIKELY(edge) ? push(calls.foot + depth, depth, edge,
                               (Entry){identity, flags, cfa, return_address, NULL},
                               !(flags & SEAM_UNCOUNTED))
                        : enter_slowly(identity, flags, cfa, return_address, site);
}

SeamToken seam_enter_(SeamFunction function, unsigned flags, void *frame, void *return_address) {
    return enter(HANDLE_BIT | (uint64_t)(flags & SEAM_TIMED) << 32 | function,
                 flags & (SEAM_TIMED | SEAM_UNCOUNTED | SEAM_WALKED), (uintptr_t)frame,
                 (uintptr_t)return_address, NULL);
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

SeamToken seam_enter_named_(const char *name, unsigned flags, const char *file, uint32_t line,
                            void *frame, void *return_address) {
    const SeamSite_ site = {.name = name, .file = file, .line = line, .layer = SEAM_LAYER_NATIVE};
    return enter(identity_of_name(name, flags & SEAM_TIMED), flags & (SEAM_TIMED | SEAM_UNCOUNTED),
                 (uintptr_t)frame, (uintptr_t)return_address, &site);
}

void seam_leave(SeamToken token) {
    if (LIKELY(token == seam_depth_ && token != 0)) {
        close_frame(calls.foot + token);
        seam_depth_ = token - 1;
    } else if (token != 0 && token < seam_depth_) {
        calls_pop_to(calls.foot + token - 1);
    }
}

SeamToken seam_mark(void) {
    return seam_depth_ + 1;
}

void seam_watch(SeamToken token, SeamLocator *locate, const void *activation) {
    if (token == 0 || token > seam_depth_ || (calls.foot[token].flags & FRAME_IS_BLOCK)) {
        return;
    }
    Frame *frame = calls.foot + token;
    frame->flags &= ~(uint32_t)FRAME_IS_WATCHED;
    atomic_signal_fence(memory_order_release);
    frame->locate = locate;
    frame->activation = activation;
    atomic_signal_fence(memory_order_release);
    frame->flags |= locate ? FRAME_IS_WATCHED : 0;
    if (locate) {
        walker_thread_want(); /* the collector cannot call it */
    }
}

void calls_enter_native(uintptr_t function, uintptr_t sp) {
    while (seam_depth_ > 0 && UNLIKELY(calls.foot[seam_depth_].cfa < sp) &&
           (calls.foot[seam_depth_].flags & FRAME_IS_NATIVE)) {
        seam_depth_--; /* a longjmp has skipped it */
    }
    enter(function, FRAME_IS_NATIVE | SEAM_WALKED, sp, 0, NULL);
}

void calls_leave_native(uintptr_t function) {
    SeamToken token = seam_depth_;
    while (token > 0 && calls.foot[token].identity != function) {
        token--;
    }
    seam_leave(token);
}
