/* Volume, counters, events, gauges and facts. */
#include "scopes/calls.h"

/* The innermost open scope. An instrumented function is none: it may be the one that calls us. */
static Frame *innermost_scope(void) {
    Frame *frame = calls_top();
    while (frame > calls.frames && (frame->flags & (FRAME_IS_NATIVE | FRAME_IS_FIBER))) {
        frame--;
    }
    return frame > calls.frames ? frame : NULL;
}

static void add_volume(WireNode *node, int64_t amount) {
    node->sums.volume = (int64_t)((uint64_t)node->sums.volume + (uint64_t)amount);
}

void seam_volume(int64_t amount) {
    const Frame *frame = forest_is_on ? innermost_scope() : NULL;
    if (frame) {
        add_volume(frame->node, amount);
    }
}

void seam_volume_from(int64_t position) {
    Frame *frame = forest_is_on ? innermost_scope() : NULL;
    if (!frame) {
        return;
    }
    const Frame *outer = frame - 1;
    while (outer > calls.frames &&
           !((outer->flags & FRAME_IN_STREAM) && outer->node->function == frame->node->function)) {
        outer--;
    }
    frame->flags |= FRAME_IN_STREAM | (outer->flags & FRAME_IN_STREAM ? 0 : FRAME_HAS_POSITION);
    frame->position = position;
}

void seam_volume_to(int64_t position) {
    Frame *frame = forest_is_on ? innermost_scope() : NULL;
    if (frame && (frame->flags & FRAME_HAS_POSITION)) {
        add_volume(frame->node, wire_difference(position, frame->position));
        frame->position = position;
    }
}

static void update(const char *name, WireNodeKind kind, int64_t value) {
    WireNode *node = forest_is_on || kind == WIRE_NODE_FACT ? calls_find_measure(name, kind) : NULL;
    if (!node) {
        return;
    }
    node->sums.count++;
    add_volume(node, value);
    node->largest = value > node->largest ? value : node->largest;
    node->last = value;
    node->last_tick = arch_ticks();
}

void seam_count(const char *name, int64_t amount) {
    update(name, WIRE_NODE_COUNTER, amount);
}

void seam_event(const char *name) {
    update(name, WIRE_NODE_EVENT, 1);
}

void seam_gauge(const char *name, int64_t value) {
    update(name, WIRE_NODE_GAUGE, value);
}

void seam_fact(const char *name, int64_t value) {
    update(name, WIRE_NODE_FACT, value);
}
