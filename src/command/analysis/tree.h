/* The call tree. A function that calls itself directly is one node. */
#pragma once

#include "analysis/flat.h"

typedef struct TreeNode {
    FunctionId function;
    uint32_t parent;
    uint32_t depth; /* zero at a root */
    int64_t self;
    int64_t total;
    uint32_t path; /* as in counts.h */
    Count count; /* unknown if other nodes share its path, by differing only in frames that are not
                    counted */
    bool has_siblings;
    bool is_last_sibling;
} TreeNode;

typedef struct Tree {
    ARRAY(TreeNode) nodes; /* each before its children; `parent` is an index plus one, or zero */
    size_t hidden_count;
} Tree;

/*
 * If only some functions are listed, the tree starts at those. It keeps the `limit` heaviest nodes
 * (all, if that is zero) that cost at least `floor`. The caller frees `nodes`.
 */
Tree tree_compute(const Selection *selection, SortKey key, size_t limit, int64_t floor);

/* The same nodes, by their totals and with no limit. It is quicker, but leaves no `hidden_count`.
 */
Tree tree_compute_heavy(const Selection *selection, int64_t floor);
