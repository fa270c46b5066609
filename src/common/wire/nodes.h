/*
 * A thread's call tree, in blocks. The thread counts straight into them, in a lane that it holds,
 * so that the counts and the open scopes outlast a SIGKILL.
 */
#pragma once

#include "wire/wire.h"

typedef enum WireNodeKind {
    WIRE_NODE_COUNTED,
    WIRE_NODE_TIMED,
    WIRE_NODE_PHASE,
    WIRE_NODE_COUNTER, /* these four are measures, which have no place in the tree */
    WIRE_NODE_EVENT,
    WIRE_NODE_GAUGE,
    WIRE_NODE_FACT,
    /*
     * Calls that find no room in the tree are added up by function. A cut has the ticks and samples
     * of all such calls under its parent. A total has one function's inclusive ticks and samples
     * in them, while the function is not open in the tree too; it counts only the runs of a phase.
     * The children of a total are that function's callees, and have self time alone.
     */
    WIRE_NODE_CUT,
    WIRE_NODE_TOTAL,
    WIRE_NODE_KIND_COUNT
} WireNodeKind;

typedef struct WireSums {
    int64_t count;
    int64_t ticks; /* the clock is taken off on entry and added on leaving: negative while open */
    int64_t volume;
    int64_t sampled; /* nanoseconds of the samples that had this node innermost */
} WireSums;

typedef struct WireNode {
    WireSums sums;    /* only the thread writes these */
    WireSums cleared; /* as they were at the last seam_clear, which can thus race with nothing */
    int64_t largest;  /* a phase's longest run in ticks, or a measure's largest value */
    int64_t last;     /* a measure's latest value, and the processor's clock then */
    int64_t last_tick;
    WireId function; /* zero: a node to leave out */
    uint32_t id;     /* from 1 in its tree */
    uint32_t parent; /* lower than `id`; zero at the top */
    uint16_t kind;
    uint16_t depth;
} WireNode;

/* Scopes go by the processor's clock, less the time that profiling has been stopped. */
typedef struct WireClock {
    int64_t offset;
    int64_t stopped_at; /* its reading, if it stands still; else zero */
} WireClock;

/* Its nodes follow. */
typedef struct WireNodes {
    WireId tree;
    WireThread thread; /* its id is the tree's, if the thread is not sampled */
    WireClock clock;
    int64_t counted_cost; /* of entering and leaving a thousand scopes, in ticks */
    int64_t timed_cost;
    atomic_uint count;
} WireNodes;

/* The collector makes this for each node that it carries over to a new period. */
typedef struct WireEarlierCounts {
    WireId thread;
    WireId tree;
    uint32_t node;
    uint32_t padding;
    WireSums sums;   /* that earlier periods have had, since the last clear */
    int64_t cleared; /* the node's count at that clear */
} WireEarlierCounts;

static inline WireNode *wire_nodes_of(const WireNodes *block) {
    return (WireNode *)(block + 1);
}

static inline bool wire_node_is_timed(const WireNode *node) {
    return node->kind == WIRE_NODE_TIMED || node->kind == WIRE_NODE_PHASE;
}

static inline bool wire_kind_is_measure(WireNodeKind kind) {
    return kind >= WIRE_NODE_COUNTER && kind <= WIRE_NODE_FACT;
}

static inline int64_t wire_clock_read(const WireClock *clock, int64_t tick) {
    /* A restart stores the offset first. */
    const int64_t stopped_at = __atomic_load_n(&clock->stopped_at, __ATOMIC_ACQUIRE);
    return stopped_at ? stopped_at : (int64_t)((uint64_t)tick - (uint64_t)clock->offset);
}

/* A node's sums as if it were left at `now` on its clock. */
static inline WireSums wire_node_sums(const WireNode *node, int64_t now) {
    WireSums sums = *(const volatile WireSums *)&node->sums;
    sums.ticks = (int64_t)((uint64_t)sums.ticks + (uint64_t)(sums.ticks < 0 ? now : 0));
    return sums;
}

static inline int64_t wire_difference(int64_t left, int64_t right) {
    return (int64_t)((uint64_t)left - (uint64_t)right);
}

/* Makes a copy of a node final: closed, and counting from the last clear. */
static inline void wire_node_settle(WireNode *node, int64_t now) {
    const WireSums sums = wire_node_sums(node, now);
    const int64_t ticks = wire_difference(sums.ticks, node->cleared.ticks);
    node->sums = (WireSums){.count = wire_difference(sums.count, node->cleared.count),
                            .ticks = ticks > 0 ? ticks : 0,
                            .volume = wire_difference(sums.volume, node->cleared.volume),
                            .sampled = wire_difference(sums.sampled, node->cleared.sampled)};
    node->cleared = (WireSums){0};
    /* A run that was open during a clear began before it. */
    if (!wire_kind_is_measure(node->kind) && node->largest > node->sums.ticks) {
        node->largest = node->sums.ticks;
    }
}
