#include "scopes/tree.h"

#include "scopes/forest.h"

enum { FIRST_SLOTS = 512, LOAD_DIVISOR = 4 /* a sparse table is nearly always one probe */ };

static bool grow_edges(Edges *edges) {
    const size_t count = edges->slots ? 2 * (edges->mask + 1) : FIRST_SLOTS;
    const Edges larger = {.slots = sys_allocate(count * sizeof(Edge)), .mask = count - 1};
    if (!larger.slots) {
        return false;
    }
    for (size_t i = 0; edges->slots && i <= edges->mask; i++) {
        const Edge *edge = &edges->slots[i];
        if (edge->parent) {
            *edges_find(&larger, edge->parent, edge->identity) = *edge;
        }
    }
    edges_free(edges);
    *edges = larger;
    return true;
}

bool edges_add(Edges *edges, Tree *tree, const Edge *edge) {
    if (tree->edge_count * LOAD_DIVISOR >= edges->mask && !grow_edges(edges)) {
        return false;
    }
    *edges_find(edges, edge->parent, edge->identity) = *edge;
    tree->edge_count++;
    return true;
}

void edges_free(Edges *edges) {
    sys_free(edges->slots, (edges->mask + 1) * sizeof(Edge));
    *edges = (Edges){0};
}

WireNode *tree_add_node(Tree *tree, const WireNode *parent, SeamFunction function,
                        WireNodeKind kind) {
    const uint32_t index = tree->node_count % BLOCK_CAPACITY;
    if (index == 0 && !forest_add_block(tree)) {
        return NULL;
    }
    WireNodes *block = tree->blocks[tree->block_count - 1].nodes;
    WireNode *node = &wire_nodes_of(block)[index];
    *node = (WireNode){.function = function,
                       .id = ++tree->node_count,
                       .parent = parent->id,
                       .kind = kind,
                       .depth = parent->depth + 1,
                       .largest = INT64_MIN};
    block->count = index + 1;
    return node;
}

bool tree_path_has(const Tree *tree, const WireNode *node, SeamFunction function, bool only_timed) {
    /* Shared memory may have been written over, so a parent must come before its child. */
    for (; node; node = node->parent < node->id ? tree_node(tree, node->parent) : NULL) {
        if (node->function == function && (!only_timed || wire_node_is_timed(node))) {
            return true;
        }
    }
    return false;
}
