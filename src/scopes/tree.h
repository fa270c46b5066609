/*
 * A thread's calling-context tree. Its size follows the number of distinct call paths, never the
 * number of calls. Only its own thread adds to it; others read its blocks under the forest's lock.
 */
#pragma once

#include <seam/runtime.h>

#include "record/system.h"
#include "wire/nodes.h"

/* What is being entered: a site's or function's address, or with a high bit set, something else. */
typedef uint64_t Identity;

typedef struct Edge {
    _Alignas(32) const WireNode *parent;
    Identity identity;
    WireNode *node;
    bool is_timed;
} Edge;

typedef struct Block {
    WireNodes *nodes;
    WireLane *lane; /* NULL in private memory */
} Block;

enum {
    TREE_MAX_PATHS = 1 << 15, /* past this, each function has one more node, under `overflow` */
    TREE_MAX_NODES = 1 << 16, /* past this, everything is `overflow` itself */
    TREE_MAX_DEPTH = 4096,
    BLOCK_CAPACITY = (WIRE_LANE_SIZE - sizeof(WireRecord) - sizeof(WireNodes)) / sizeof(WireNode),
    TREE_MAX_BLOCKS = TREE_MAX_NODES / BLOCK_CAPACITY + 1,
};

typedef struct Tree {
    struct Tree *next; /* in the forest */
    WireNode root;
    WireNode measures; /* the parent of their edges */
    WireNode *overflow;
    uint32_t node_count;
    size_t edge_count;
    size_t block_count;
    Block blocks[TREE_MAX_BLOCKS];
} Tree;

/* An open-addressed table from a node and an identity to the next node. */
typedef struct Edges {
    Edge *slots;
    size_t mask;
} Edges;

static inline Edge *edges_first_slot(const Edges *edges, const WireNode *parent,
                                     Identity identity) {
    enum { ODD_FACTOR = 0x61c88647 };
    return &edges->slots[((identity * ODD_FACTOR >> 22) + ((uintptr_t)parent >> 3)) & edges->mask];
}

static inline bool edge_is(const Edge *edge, const WireNode *parent, Identity identity) {
    return __builtin_expect(edge->parent == parent, 1) &&
           __builtin_expect(edge->identity == identity, 1);
}

/* The edge, or the empty slot where it belongs. */
static inline Edge *edges_find(const Edges *edges, const WireNode *parent, Identity identity) {
    Edge *edge = edges_first_slot(edges, parent, identity);
    while (!edge_is(edge, parent, identity) && edge->parent)
        edge = &edges->slots[(size_t)(edge + 1 - edges->slots) & edges->mask];
    return edge;
}

/* These two fail only for lack of memory. Call them with signals blocked. */
bool edges_add(Edges *edges, Tree *tree, const Edge *edge);
WireNode *tree_add_node(Tree *tree, const WireNode *parent, SeamFunction function,
                        WireNodeKind kind);

void edges_free(Edges *edges);
