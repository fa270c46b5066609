#include "assemble/logical_parents.h"

#include "base/memory.h"

enum {
    MOST_LINKS = 64,      /* of a chain of parents that are joined at once */
    DEEPEST_PARENT = 1500 /* so that a stack keeps room for its own frames */
};

typedef struct Joined {
    RawStackId stack; /* zero until it is known */
    uint32_t depth;
    bool is_reached; /* so that a loop of parents ends */
} Joined;

typedef struct Joiner {
    Samples *samples;
    Joined *joined; /* by the id of each node that there was at first */
} Joiner;

/* The id of the stack that a stack names as its parent, or zero. */
static WireId parent_named(const Samples *samples, RawStackId stack) {
    while (stack && samples_node(samples, stack)->parent) {
        stack = samples_node(samples, stack)->parent;
    }
    const RawFrame *root = stack ? &samples_node(samples, stack)->frame : NULL;
    return root && root->kind == RAW_PARENT ? root->id : 0;
}

static Joined join(Samples *samples, Joined parent, RawStackId stack) {
    samples_list_frames(samples, samples, stack);
    ARRAY_EACH(frame, &samples->frames) {
        const RawFrame unknown = {.kind = RAW_UNKNOWN_CALLER};
        if (frame->kind != RAW_PARENT || !parent.stack) {
            parent = (Joined){
                samples_push(samples, parent.stack, frame->kind == RAW_PARENT ? &unknown : frame),
                parent.depth + 1, true};
        }
    }
    return parent;
}

/* Goes up the chain of parents to one that is known or has none, and joins them on the way down. */
static void join_chain(Joiner *joiner, RawStackId stack) {
    RawStackId chain[MOST_LINKS];
    size_t length = 0;
    while (stack && !joiner->joined[stack].is_reached && length < MOST_LINKS) {
        joiner->joined[stack].is_reached = true;
        const RawSample *parent =
            samples_find(joiner->samples, parent_named(joiner->samples, stack));
        chain[length++] = stack;
        stack = parent ? parent->stack : 0;
    }
    Joined above = joiner->joined[stack];
    while (length-- > 0) {
        above = joiner->joined[chain[length]] = join(
            joiner->samples, above.depth <= DEEPEST_PARENT ? above : (Joined){0}, chain[length]);
    }
}

static bool has_any_parent(const Samples *samples) {
    for (RawStackId id = 1; id <= samples_node_count(samples); id++) {
        if (samples_node(samples, id)->frame.kind == RAW_PARENT) {
            return true;
        }
    }
    return false;
}

void logical_parents_apply(Samples *samples) {
    if (!has_any_parent(samples)) {
        return;
    }
    Joiner joiner = {samples, memory_allocate(samples_node_count(samples) + 1, sizeof(Joined))};
    ARRAY_EACH(sample, &samples->all)
        join_chain(&joiner, sample->stack);
    ARRAY_EACH(sample, &samples->all)
        sample->stack = joiner.joined[sample->stack].stack;
    free(joiner.joined);
}
