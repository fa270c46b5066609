/*
 * A thread's calling-context tree. Its size follows the number of distinct call paths, never the
 * number of calls. Only its own thread adds to it; others read its blocks under the forest's lock.
 */
#pragma once

#include <seam/runtime.h>

#include "syscall/syscall.h"
#include "wire/scope_frame.h"

typedef struct Edge {
    _Alignas(32) const WireNode *parent;
    Identity identity;
    WireNode *node;
    bool is_timed;
    bool is_flat;
} Edge;

typedef struct Block {
    WireNodes *nodes;
    WireLane *lane; /* NULL in private memory */
} Block;

enum {
    TREE_MAX_PATHS = 1 << 15, /* past either of these two, calls are flat: see flat.h */
    TREE_MAX_DEPTH = 4096,
    TREE_MAX_FLAT = 1 << 17,
    TREE_MAX_MEASURES = 1 << 16,
    TREE_MAX_NODES =
        2 * TREE_MAX_PATHS /* each may have a cut */ + TREE_MAX_FLAT + TREE_MAX_MEASURES,
    BLOCK_CAPACITY = (WIRE_LANE_SIZE - sizeof(WireRecord) - sizeof(WireNodes)) / sizeof(WireNode),
    TREE_MAX_BLOCKS = TREE_MAX_NODES / BLOCK_CAPACITY + 1,
};

typedef struct Tree {
    struct Tree *next; /* in the forest */
    WireNode root;
    WireNode measures; /* the parent of their edges */
    WireNode totals;   /* likewise; such an edge's identity is its function */
    WireNode *flat_root;
    uint32_t node_count;
    uint32_t path_count;
    uint32_t flat_count;
    uint32_t measure_count;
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
    while (!edge_is(edge, parent, identity) && edge->parent) {
        edge = &edges->slots[(size_t)(edge + 1 - edges->slots) & edges->mask];
    }
    return edge;
}

/* These two fail only for lack of memory. Call them with signals blocked. */
bool edges_add(Edges *edges, Tree *tree, const Edge *edge);
WireNode *tree_add_node(Tree *tree, const WireNode *parent, SeamFunction function,
                        WireNodeKind kind);

void edges_free(Edges *edges);

/* NULL if no node has that id. */
static inline WireNode *tree_node(const Tree *tree, uint32_t id) {
    const uint32_t index = id - 1;
    return index < tree->node_count
               ? &wire_nodes_of(tree->blocks[index / BLOCK_CAPACITY].nodes)[index % BLOCK_CAPACITY]
               : NULL;
}

/* Whether a function is on the path that ends in `node`. */
bool tree_path_has(const Tree *tree, const WireNode *node, SeamFunction function, bool only_timed);
