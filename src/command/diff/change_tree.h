/* The call trees of all of a comparison's runs as one, with direct recursion folded. */
#pragma once

#include "diff/comparison.h"

typedef struct ChangeNode {
    uint32_t parent; /* an index; the root is first, and is its own */
    uint32_t number; /* its function's, in Comparison.matching; zero at the root */
    Change total;
} ChangeNode;

typedef ARRAY(ChangeNode) ChangeTree;

/*
 * Each node comes after its parent. Those with under a ten-thousandth of the cost are left out.
 * The caller frees the array.
 */
ChangeTree change_tree_compute(const Comparison *comparison, bool is_inverted);
