/* Samples and their stacks, before any frame has a name. */
#pragma once

#include "base/interner.h"
#include "capture/interleave.h"

/* Stacks are a prefix tree. A node's id is higher than its parent's, and zero is the root. */
typedef uint32_t RawStackId;

typedef struct RawNode {
    RawFrame frame;
    uint64_t parent;
} RawNode;

typedef struct RawSample {
    int64_t time;
    int64_t weight;
    uint32_t count;
    WireId thread; /* these two are its context */
    WireId task;
    RawStackId stack;
    WireId id; /* if it is no sample, but a stack that a start, a wait or a sample refers to */
    bool in_kernel;
} RawSample;

/* Zeroed, it is empty. */
typedef struct Samples {
    ARRAY(RawSample) all;
    Interner by_id; /* from the id of each RawSample that has one to its index */

    /* The tree is that of `base`, which is left as it is, and then `nodes`. */
    const Interner *base;
    Interner nodes;

    /* The last stack's frames, and the node of each: the next one shares most of them. */
    RawFrames frames;
    ARRAY(RawStackId) path;
} Samples;

void samples_free(Samples *samples);

/*
 * A copy whose stacks may be rewritten, in the order of time, and without the samples after `end`.
 * It shares the tree of `original`, which must outlast it, unchanged.
 */
Samples samples_fork(const Samples *original, int64_t end);

void samples_add(Samples *samples, const RawSample *sample);

/* The stack that has this id, or NULL. */
const RawSample *samples_find(const Samples *samples, WireId id);

static inline RawStackId samples_base_count(const Samples *samples) {
    return samples->base ? interner_count(samples->base) : 0;
}

static inline RawStackId samples_node_count(const Samples *samples) {
    return samples_base_count(samples) + interner_count(&samples->nodes);
}

static inline const RawNode *samples_node(const Samples *samples, RawStackId stack) {
    const RawStackId base_count = samples_base_count(samples);
    return stack <= base_count ? interner_key(samples->base, stack)
                               : interner_key(&samples->nodes, stack - base_count);
}

/* The stack that has `frame` called from `parent`. */
RawStackId samples_push(Samples *samples, RawStackId parent, const RawFrame *frame);

/* Fills `samples->frames` with a stack of `from`, which may be `samples` itself. */
void samples_list_frames(Samples *samples, const Samples *from, RawStackId stack);

/* The stack that has `samples->frames`. */
RawStackId samples_intern_frames(Samples *samples);
