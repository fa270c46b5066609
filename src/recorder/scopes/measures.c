/* Volume, phases, counters, events, gauges and facts. */
#include "api/measures.h"
#include "record/channel.h"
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

/*
 * A timeline gets a measure's first values. A collector also gets about one a millisecond after
 * those; a process that keeps its own records does not, or they would grow without end.
 */
static void add_to_timeline(WireNode *node, SeamMeasureKind kind, int64_t value) {
    enum { FIRST_VALUES = 1000, STRETCH_BITS = 21 };
    const int64_t tick = arch_ticks();
    const bool is_due = (tick ^ node->last_tick) >> STRETCH_BITS && channel_is_shared();
    node->last_tick = tick;
    if (is_due || node->sums.count <= FIRST_VALUES) {
        measure_send((WireMeasure){.function = node->function, .kind = kind, .value = value}, NULL);
    }
}

void calls_end_phase(WireNode *node, int64_t ticks) {
    node->largest = ticks > node->largest ? ticks : node->largest;
    add_to_timeline(node, SEAM_MEASURE_PHASE, ticks);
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
    if (kind == WIRE_NODE_GAUGE) {
        add_to_timeline(node, SEAM_MEASURE_GAUGE, value);
    } else {
        node->last_tick = arch_ticks();
    }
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
