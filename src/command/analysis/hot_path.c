#include "analysis/hot_path.h"

#include "base/memory.h"

/* A chain needs this part of the whole. */
enum { LEAST_PART = 25 };

/* A chain ends before it has lost this part of its cost. More may go on the way to the user's code.
 */
enum { MOST_LOSS = 4, MOST_LOSS_ON_THE_WAY = 2 };

/* Away from the user's code, a branch needs this part of its caller's cost too. */
enum { LEAST_PART_OF_CALLER = 5 };

/* What happens inside a library, with none of the user's code below, counts for this much less. */
enum { LIBRARY_DISCOUNT = 4 };

/* What is known of a node of the tree, by its index plus one. Node zero is above the roots. */
typedef struct Node {
    bool leads_to_mine; /* it is the user's, or one below it is */
    bool is_in_command; /* it is inside a child process of the user's code */
    bool is_minor;      /* it, or one above it, is too small a branch */
    bool is_useful;
    uint32_t child_count; /* of the useful ones */
    uint32_t chain;       /* the first node of the chain that it is in */
    /* These are for the first node of a chain. */
    uint32_t last; /* that says something, if any does */
    int64_t interest;
    uint32_t row; /* its index in the result, plus one */
    uint32_t row_depth;
} Node;

typedef ARRAY(uint32_t) NodeIds;

typedef struct Chains {
    const Selection *selection;
    Tree tree;
    Node *nodes;
} Chains;

static const TreeNode *tree_node(const Chains *chains, uint32_t id) {
    return &chains->tree.nodes.items[id - 1];
}

static const CodeUnit *unit_of(const Chains *chains, uint32_t id) {
    return selection_unit(chains->selection, tree_node(chains, id)->function);
}

/* A bare address tells nothing, and nor does the C of a command that the user only runs. */
static bool says_something(const Chains *chains, uint32_t id) {
    const TreeNode *node = tree_node(chains, id);
    const CodeUnit *unit = unit_of(chains, id);
    const bool is_named = !chains->selection->profile->functions.items[node->function].address;
    return !node->parent || unit->is_mine || unit->is_command ||
           (is_named && (unit->is_script || !chains->nodes[id].is_in_command));
}

static void mark_from_callers(Chains *chains, uint32_t id) {
    const uint32_t parent = tree_node(chains, id)->parent;
    const Node *above = &chains->nodes[parent];
    Node *node = &chains->nodes[id];
    if (!parent) {
        return;
    }
    const bool is_from_mine = unit_of(chains, parent)->is_mine;
    const bool is_near_user =
        chains->selection->packages.basis != MINE_STAND_IN && (is_from_mine || node->leads_to_mine);
    node->is_in_command =
        !unit_of(chains, id)->is_mine &&
        (above->is_in_command || (unit_of(chains, id)->is_command && is_from_mine));
    node->is_minor = above->is_minor ||
                     (!is_near_user && tree_node(chains, id)->total <
                                           tree_node(chains, parent)->total / LEAST_PART_OF_CALLER);
}

static void mark_nodes(Chains *chains) {
    const uint32_t count = chains->tree.nodes.count;
    Node *nodes = chains->nodes;
    for (uint32_t id = count; id > 0; id--) {
        nodes[id].leads_to_mine |= unit_of(chains, id)->is_mine;
        nodes[tree_node(chains, id)->parent].leads_to_mine |= nodes[id].leads_to_mine;
    }
    for (uint32_t id = 1; id <= count; id++) {
        mark_from_callers(chains, id);
    }
    for (uint32_t id = count; id > 0; id--) {
        nodes[id].is_useful =
            !nodes[id].is_minor && (nodes[id].child_count > 0 || says_something(chains, id));
        nodes[tree_node(chains, id)->parent].child_count += nodes[id].is_useful;
    }
}

/* The user's last call into other code always starts a chain, so that both ends of it show. */
static bool continues_chain(const Chains *chains, uint32_t id) {
    const uint32_t parent = tree_node(chains, id)->parent;
    if (!parent || chains->nodes[parent].child_count > 1) {
        return false;
    }
    const bool is_from_mine = unit_of(chains, parent)->is_mine;
    const bool leads_to_mine = chains->nodes[id].leads_to_mine;
    const int64_t at_first = tree_node(chains, chains->nodes[parent].chain)->total;
    return (leads_to_mine || !is_from_mine) &&
           at_first - tree_node(chains, id)->total <=
               at_first / (leads_to_mine && !is_from_mine ? MOST_LOSS_ON_THE_WAY : MOST_LOSS);
}

/* Returns the first node of each. */
static NodeIds find_chains(Chains *chains) {
    Node *nodes = chains->nodes;
    NodeIds firsts = {0};
    for (uint32_t id = 1; id <= chains->tree.nodes.count; id++) {
        const TreeNode *node = tree_node(chains, id);
        if (!nodes[id].is_useful) {
            continue;
        }
        const bool is_in_library = nodes[0].leads_to_mine && !nodes[node->parent].leads_to_mine;
        nodes[id].chain = continues_chain(chains, id) ? nodes[node->parent].chain : id;
        nodes[id].interest = node->total / (is_in_library ? LIBRARY_DISCOUNT : 1);
        Node *first = &nodes[nodes[id].chain];
        if (!first->last || says_something(chains, id) || !says_something(chains, first->last)) {
            first->last = id;
        }
        if (nodes[id].chain == id) {
            ARRAY_PUSH(&firsts, id);
        }
    }
    return firsts;
}

static int compare_interests(const void *left, const void *right, void *context) {
    const Node *nodes = ((const Chains *)context)->nodes;
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return nodes[a].interest != nodes[b].interest ? COMPARE(nodes[b].interest, nodes[a].interest)
                                                  : COMPARE(a, b);
}

/* The lightest first. */
static int compare_ends(const void *left, const void *right, void *context) {
    const Chains *chains = context;
    const uint32_t a = chains->nodes[*(const uint32_t *)left].last;
    const uint32_t b = chains->nodes[*(const uint32_t *)right].last;
    const int order = COMPARE(tree_node(chains, a)->total, tree_node(chains, b)->total);
    return order ? order : COMPARE(b, a);
}

static uint32_t parent_chain(const Chains *chains, uint32_t first) {
    return chains->nodes[tree_node(chains, first)->parent].chain;
}

static void add_chain(Chains *chains, uint32_t id, bool is_last_sibling, HotPath *path) {
    Node *node = &chains->nodes[id];
    const TreeNode *first = tree_node(chains, id);
    const TreeNode *last = tree_node(chains, node->last);
    HotChain chain = {
        *first, last->depth - first->depth + 1,
        first->parent && unit_of(chains, first->parent)->is_mine && !node->leads_to_mine, *last};
    const Node *parent = &chains->nodes[parent_chain(chains, id)];
    chain.last.parent = parent->row;
    chain.last.depth = node->row_depth = parent->row ? parent->row_depth + 1 : 0;
    chain.last.is_last_sibling = is_last_sibling;
    ARRAY_PUSH(path, chain);
    node->row = path->count;
}

static HotPath list_in_preorder(Chains *chains, NodeIds *chosen) {
    HotPath path = {0};
    NodeIds pending = {0};
    ARRAY_SORT(chosen, compare_ends, chains);
    for (uint32_t id = 0;;) {
        ARRAY_EACH(first, chosen) {
            if (parent_chain(chains, *first) == id) {
                ARRAY_PUSH(&pending, *first);
            }
        }
        if (pending.count == 0) {
            break;
        }
        id = pending.items[--pending.count];
        add_chain(chains, id,
                  pending.count == 0 ||
                      parent_chain(chains, *ARRAY_LAST(&pending)) != parent_chain(chains, id),
                  &path);
    }
    ARRAY_FREE(&pending);
    return path;
}

HotPath hot_path_compute(const Selection *selection, size_t limit) {
    const int64_t floor = selection->total.value / LEAST_PART;
    Chains chains = {selection, tree_compute_heavy(selection, MAX(floor, 1)), NULL};
    chains.nodes = memory_allocate(chains.tree.nodes.count + 1, sizeof *chains.nodes);
    mark_nodes(&chains);
    NodeIds chosen = find_chains(&chains);
    /* A chain is never of more interest than its parent, so those that are kept form a tree. */
    ARRAY_KEEP_IF(first, &chosen, chains.nodes[*first].interest >= floor);
    ARRAY_SORT(&chosen, compare_interests, &chains);
    chosen.count = limit && limit < chosen.count ? limit : chosen.count;
    const HotPath path = list_in_preorder(&chains, &chosen);
    ARRAY_FREE(&chosen);
    free(chains.nodes);
    ARRAY_FREE(&chains.tree.nodes);
    return path;
}
