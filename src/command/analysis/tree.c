#include "analysis/tree.h"

#include "base/memory.h"

typedef struct NodeKey {
    uint32_t parent;
    FunctionId function;
} NodeKey;

typedef ARRAY(uint32_t) NodeIds;

/* Where a path has got to at one of its frames. */
typedef struct Step {
    uint32_t node; /* zero above the first function that is listed */
    uint32_t counted;
} Step;

typedef struct Grower {
    Ordering ordering;
    Interner nodes;    /* from NodeKey to TreeNode, whose `parent` is an id here */
    ARRAY(Step) steps; /* of the last path, after a blank one */
    ARRAY(FunctionId) folded;
} Grower;

static TreeNode *node_at(const Grower *grower, uint32_t id) {
    return interner_at(&grower->nodes, id);
}

static Step take_step(Grower *grower, Step from, FunctionId function) {
    const Selection *selection = grower->ordering.selection;
    const TreeNode *parent = interner_value(&grower->nodes, from.node);
    Step step = {from.node, counts_extend_path(&selection->counts, from.counted, function)};
    if (parent ? parent->function == function : !selection_lists(selection, function)) {
        return step;
    }
    step.node = interner_add(&grower->nodes, &(NodeKey){from.node, function}, sizeof(NodeKey));
    TreeNode *node = node_at(grower, step.node);
    if (!node->function) {
        *node = (TreeNode){.function = function,
                           .parent = from.node,
                           .depth = parent ? parent->depth + 1 : 0,
                           .path = step.counted};
    }
    node->path = node->path == step.counted ? step.counted : NO_PATH;
    return step;
}

/* Plumbing folds away in samples, but its calls are counted. */
static uint32_t count_folded(Grower *grower, uint32_t counted, const Path *path, size_t depth) {
    const Selection *selection = grower->ordering.selection;
    const Profile *profile = selection->profile;
    const StackId shown = depth > 0 ? path->stacks.items[depth - 1] : 0;
    for (StackId id = profile->stacks.items[path->stacks.items[depth]].parent; id != shown;
         id = profile->stacks.items[id].parent) {
        ARRAY_PUSH(&grower->folded, profile_leaf(profile, id)->function);
    }
    for (; grower->folded.count > 0; grower->folded.count--) {
        counted = counts_extend_path(&selection->counts, counted, *ARRAY_LAST(&grower->folded));
    }
    return counted;
}

static void add_paths(Grower *grower) {
    ARRAY_PUSH(&grower->steps, (Step){0});
    SELECTION_EACH(path, grower->ordering.selection) {
        grower->steps.count = path.shared + 1;
        for (size_t i = path.shared; i < path.frames.count; i++) {
            Step from = grower->steps.items[i];
            if (interner_count(&grower->ordering.selection->counts.paths) > 0) {
                from.counted = count_folded(grower, from.counted, &path, i);
            }
            ARRAY_PUSH(&grower->steps, take_step(grower, from, path.frames.items[i].function));
        }
        if (ARRAY_LAST(&grower->steps)->node) {
            node_at(grower, ARRAY_LAST(&grower->steps)->node)->self += path.cost.value;
        }
    }
    ARRAY_FREE(&grower->steps);
    ARRAY_FREE(&grower->folded);
    for (uint32_t id = interner_count(&grower->nodes); id > 0; id--) {
        TreeNode *node = node_at(grower, id);
        node->total += node->self;
        if (node->parent) {
            node_at(grower, node->parent)->total += node->total;
        }
    }
}

/*
 * A parent is never lighter than its child, and has a lower id: a prefix of this order is a tree.
 */
static int compare_weights(const void *left, const void *right, void *grower) {
    const int order = COMPARE(node_at(grower, *(const uint32_t *)right)->total,
                              node_at(grower, *(const uint32_t *)left)->total);
    return order ? order : COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int compare_siblings(const void *left, const void *right, void *context) {
    const Grower *grower = context;
    const TreeNode *a = node_at(grower, *(const uint32_t *)left);
    const TreeNode *b = node_at(grower, *(const uint32_t *)right);
    int order = COMPARE(a->parent, b->parent);
    order = order ? order : flat_compare_counts(grower->ordering.key, &a->count, &b->count);
    order = order ? order
                  : flat_compare_costs(grower->ordering.key, a->self, a->total, b->self, b->total);
    return order ? order
                 : flat_compare_functions(grower->ordering.selection, grower->ordering.key,
                                          a->function, b->function);
}

/* `ids` is sorted by compare_siblings. */
static void add_in_preorder(const Grower *grower, const NodeIds *ids, Tree *tree) {
    /* By node id: one past its last child in `ids`, and its own place in the tree. */
    uint32_t *children_end = memory_allocate(interner_count(&grower->nodes) + 1, sizeof(uint32_t));
    uint32_t *places = memory_allocate(interner_count(&grower->nodes) + 1, sizeof(uint32_t));
    NodeIds pending = {0};
    for (size_t i = 0; i < ids->count; i++) {
        children_end[node_at(grower, ids->items[i])->parent] = i + 1;
    }
    for (uint32_t id = 0;;) {
        const size_t before = pending.count;
        for (size_t i = children_end[id];
             i > 0 && i <= ids->count && node_at(grower, ids->items[i - 1])->parent == id; i--) {
            ARRAY_PUSH(&pending, ids->items[i - 1]);
        }
        for (size_t i = before; i < pending.count; i++) {
            node_at(grower, pending.items[i])->has_siblings = pending.count - before > 1;
            node_at(grower, pending.items[i])->is_last_sibling = i == before;
        }
        if (pending.count == 0) {
            break;
        }
        id = pending.items[--pending.count];
        TreeNode node = *node_at(grower, id);
        node.parent = places[node.parent];
        ARRAY_PUSH(&tree->nodes, node);
        places[id] = tree->nodes.count;
    }
    ARRAY_FREE(&pending);
    free(places);
    free(children_end);
}

static void add_counts(Grower *grower) {
    const Counts *counts = &grower->ordering.selection->counts;
    Interner uses = INTERNER_OF(unsigned);
    INTERNER_EACH(id, &grower->nodes) {
        const TreeNode *node = node_at(grower, id);
        *(unsigned *)interner_put(&uses, &node->path, sizeof node->path) +=
            counts_of_function(counts, node->function).is_known;
    }
    INTERNER_EACH(id, &grower->nodes) {
        TreeNode *node = node_at(grower, id);
        if (counts_of_function(counts, node->function).is_known &&
            *(unsigned *)interner_put(&uses, &node->path, sizeof node->path) == 1) {
            node->count = counts_of_path(counts, node->path);
        }
    }
    interner_free(&uses);
}

Tree tree_compute(const Selection *selection, SortKey key, size_t limit, int64_t floor) {
    Grower grower = {.ordering = {selection, key}, .nodes = INTERNER_OF(TreeNode)};
    NodeIds ids = {0};
    add_paths(&grower);
    add_counts(&grower);
    INTERNER_EACH(id, &grower.nodes) {
        if (node_at(&grower, id)->total >= floor) {
            ARRAY_PUSH(&ids, id);
        }
    }
    ARRAY_SORT(&ids, compare_weights, &grower);
    ids.count = limit && limit < ids.count ? limit : ids.count;
    ARRAY_SORT(&ids, compare_siblings, &grower);

    Tree tree = {.hidden_count = interner_count(&grower.nodes) - ids.count};
    add_in_preorder(&grower, &ids, &tree);
    ARRAY_FREE(&ids);
    interner_free(&grower.nodes);
    return tree;
}
