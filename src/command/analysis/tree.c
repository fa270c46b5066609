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
    bool is_hidden; /* it has gone on from `node` to one that is left out */
} Step;

typedef struct TreeBuilder {
    Ordering ordering;
    Interner nodes;    /* from NodeKey to TreeNode, whose `parent` is an id here */
    ARRAY(Step) steps; /* of the last path, after a blank one */
    ARRAY(FunctionId) folded;
    const bool *is_light; /* by FunctionId, or NULL: the nodes of these are left out */
} TreeBuilder;

static TreeNode *node_at(const TreeBuilder *builder, uint32_t id) {
    return interner_at(&builder->nodes, id);
}

static Step take_step(TreeBuilder *builder, Step from, FunctionId function) {
    const Selection *selection = builder->ordering.selection;
    const TreeNode *parent = interner_value(&builder->nodes, from.node);
    Step step = {from.node, counts_extend_path(&selection->counts, from.counted, function),
                 from.is_hidden};
    if (parent ? parent->function == function : !selection_lists(selection, function)) {
        return step;
    }
    step.is_hidden |= builder->is_light && builder->is_light[function];
    if (step.is_hidden) {
        return step;
    }
    step.node = interner_add(&builder->nodes, &(NodeKey){from.node, function}, sizeof(NodeKey));
    TreeNode *node = node_at(builder, step.node);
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
static uint32_t count_folded(TreeBuilder *builder, uint32_t counted, const Path *path,
                             size_t depth) {
    const Selection *selection = builder->ordering.selection;
    const Profile *profile = selection->profile;
    const StackId shown = depth > 0 ? path->stacks.items[depth - 1] : 0;
    for (StackId id = profile->stacks.items[path->stacks.items[depth]].parent; id != shown;
         id = profile->stacks.items[id].parent) {
        ARRAY_PUSH(&builder->folded, profile_leaf(profile, id)->function);
    }
    for (; builder->folded.count > 0; builder->folded.count--) {
        counted = counts_extend_path(&selection->counts, counted, *ARRAY_LAST(&builder->folded));
    }
    return counted;
}

static void add_paths(TreeBuilder *builder) {
    ARRAY_PUSH(&builder->steps, (Step){0});
    SELECTION_EACH(path, builder->ordering.selection) {
        builder->steps.count = path.shared + 1;
        for (size_t i = path.shared; i < path.frames.count; i++) {
            Step from = builder->steps.items[i];
            if (interner_count(&builder->ordering.selection->counts.paths) > 0) {
                from.counted = count_folded(builder, from.counted, &path, i);
            }
            ARRAY_PUSH(&builder->steps, take_step(builder, from, path.frames.items[i].function));
        }
        const Step *last = ARRAY_LAST(&builder->steps);
        if (last->node) {
            TreeNode *node = node_at(builder, last->node);
            *(last->is_hidden ? &node->total : &node->self) += path.cost.value;
        }
    }
    ARRAY_FREE(&builder->steps);
    ARRAY_FREE(&builder->folded);
    for (uint32_t id = interner_count(&builder->nodes); id > 0; id--) {
        TreeNode *node = node_at(builder, id);
        node->total += node->self;
        if (node->parent) {
            node_at(builder, node->parent)->total += node->total;
        }
    }
}

/*
 * A parent is never lighter than its child, and has a lower id: a prefix of this order is a tree.
 */
static int compare_weights(const void *left, const void *right, void *builder) {
    const int order = COMPARE(node_at(builder, *(const uint32_t *)right)->total,
                              node_at(builder, *(const uint32_t *)left)->total);
    return order ? order : COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int compare_siblings(const void *left, const void *right, void *context) {
    const TreeBuilder *builder = context;
    const TreeNode *a = node_at(builder, *(const uint32_t *)left);
    const TreeNode *b = node_at(builder, *(const uint32_t *)right);
    int order = COMPARE(a->parent, b->parent);
    order = order ? order : flat_compare_counts(builder->ordering.key, &a->count, &b->count);
    order = order ? order
                  : flat_compare_costs(builder->ordering.key, a->self, a->total, b->self, b->total);
    return order ? order
                 : flat_compare_functions(builder->ordering.selection, builder->ordering.key,
                                          a->function, b->function);
}

/* `ids` is sorted by compare_siblings. */
static void add_in_preorder(const TreeBuilder *builder, const NodeIds *ids, Tree *tree) {
    /* By node id: one past its last child in `ids`, and its own place in the tree. */
    uint32_t *children_end = memory_allocate(interner_count(&builder->nodes) + 1, sizeof(uint32_t));
    uint32_t *places = memory_allocate(interner_count(&builder->nodes) + 1, sizeof(uint32_t));
    NodeIds pending = {0};
    for (size_t i = 0; i < ids->count; i++) {
        children_end[node_at(builder, ids->items[i])->parent] = i + 1;
    }
    for (uint32_t id = 0;;) {
        const size_t before = pending.count;
        for (size_t i = children_end[id];
             i > 0 && i <= ids->count && node_at(builder, ids->items[i - 1])->parent == id; i--) {
            ARRAY_PUSH(&pending, ids->items[i - 1]);
        }
        for (size_t i = before; i < pending.count; i++) {
            node_at(builder, pending.items[i])->has_siblings = pending.count - before > 1;
            node_at(builder, pending.items[i])->is_last_sibling = i == before;
        }
        if (pending.count == 0) {
            break;
        }
        id = pending.items[--pending.count];
        TreeNode node = *node_at(builder, id);
        node.parent = places[node.parent];
        ARRAY_PUSH(&tree->nodes, node);
        places[id] = tree->nodes.count;
    }
    ARRAY_FREE(&pending);
    free(places);
    free(children_end);
}

static void add_counts(TreeBuilder *builder) {
    const Counts *counts = &builder->ordering.selection->counts;
    Interner uses = INTERNER_OF(unsigned);
    INTERNER_EACH(id, &builder->nodes) {
        const TreeNode *node = node_at(builder, id);
        *(unsigned *)interner_put(&uses, &node->path, sizeof node->path) +=
            counts_of_function(counts, node->function).is_known;
    }
    INTERNER_EACH(id, &builder->nodes) {
        TreeNode *node = node_at(builder, id);
        if (counts_of_function(counts, node->function).is_known &&
            *(unsigned *)interner_put(&uses, &node->path, sizeof node->path) == 1) {
            node->count = counts_of_path(counts, node->path);
        }
    }
    interner_free(&uses);
}

static Tree build(TreeBuilder builder, size_t limit, int64_t floor) {
    NodeIds ids = {0};
    add_paths(&builder);
    add_counts(&builder);
    INTERNER_EACH(id, &builder.nodes) {
        if (node_at(&builder, id)->total >= floor) {
            ARRAY_PUSH(&ids, id);
        }
    }
    ARRAY_SORT(&ids, compare_weights, &builder);
    ids.count = limit && limit < ids.count ? limit : ids.count;
    ARRAY_SORT(&ids, compare_siblings, &builder);

    Tree tree = {.hidden_count = interner_count(&builder.nodes) - ids.count};
    add_in_preorder(&builder, &ids, &tree);
    ARRAY_FREE(&ids);
    interner_free(&builder.nodes);
    return tree;
}

Tree tree_compute(const Selection *selection, SortKey key, size_t limit, int64_t floor) {
    return build((TreeBuilder){.ordering = {selection, key}, .nodes = INTERNER_OF(TreeNode)}, limit,
                 floor);
}

/* No node costs more than its function does, which is at most the sum over the function's frames.
 */
static bool *find_light_functions(const Selection *selection, int64_t floor) {
    const size_t count = selection->profile->functions.count;
    int64_t *costs = memory_allocate(count, sizeof *costs);
    bool *is_light = memory_allocate(count, sizeof *is_light);
    SELECTION_EACH(path, selection) {
        ARRAY_EACH(frame, &path.frames)
            costs[frame->function] = sum_up_to(costs[frame->function], path.cost.value, floor);
    }
    for (FunctionId id = 0; id < count; id++) {
        is_light[id] = costs[id] < floor;
    }
    free(costs);
    return is_light;
}

Tree tree_compute_heavy(const Selection *selection, int64_t floor) {
    /* Whether a node's count is known depends on all the other nodes. */
    bool *is_light = interner_count(&selection->counts.paths) == 0
                         ? find_light_functions(selection, floor)
                         : NULL;
    Tree tree = build((TreeBuilder){.ordering = {selection, SORT_TOTAL},
                                    .nodes = INTERNER_OF(TreeNode),
                                    .is_light = is_light},
                      0, floor);
    tree.hidden_count = 0;
    free(is_light);
    return tree;
}
