/* A graph-shaped dataset by function: its inclusive costs, and an order to visit it in. */
#pragma once

#include "model/profile.h"

/* Recursion can count a cost on any number of edges, so their sums need more than 64 bits. */
typedef __int128 EdgeSum;

typedef struct GraphNode {
    int64_t self;
    /* It counts each cost once. In a cycle of several functions, it may be an upper bound. */
    int64_t total;
    EdgeSum stated;   /* the total that the dataset gives it, or zero */
    EdgeSum incoming; /* these two leave out its calls of itself */
    EdgeSum outgoing;
    uint32_t first_edge; /* its calls, in Graph.edges */
    uint32_t end_edge;
    uint32_t rank;    /* its place in Graph.order */
    FunctionId cycle; /* one function that stands for all in its cycle, or else itself */
} GraphNode;

typedef struct Graph {
    GraphNode *nodes;  /* by FunctionId */
    ARRAY(Edge) edges; /* by caller, and then the dearest first */
    /* Every function, after all that it calls but those that close a cycle. */
    ARRAY(FunctionId) order;
    int64_t largest_cycle; /* the cost of the dearest cycle that has only bounds of its totals */
} Graph;

/* `threads` marks those to take, by ThreadId; NULL is all. */
Graph graph_build(const Profile *profile, const Dataset *dataset, const bool *threads);
void graph_free(Graph *graph);

/* How much of a function's cost no edge brings it. */
static inline EdgeSum graph_uncalled(const GraphNode *node) {
    const EdgeSum excess = node->self + node->outgoing - node->incoming;
    return excess > 0 ? excess : 0;
}
