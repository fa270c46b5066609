/* The few places in the call tree where the cost divides. */
#pragma once

#include "analysis/tree.h"

/* A chain of calls in which each function passes nearly all of its cost on to the next. */
typedef struct HotChain {
    TreeNode first;
    uint32_t length;
    bool leaves_mine; /* its first function is another's, which the user's code calls */
    TreeNode last;    /* its figures are the chain's. Its place in the tree is among the chains */
} HotChain;

typedef ARRAY(HotChain) HotPath;

/* At most `limit` chains, unless that is zero, each before those that it calls. The caller frees
 * it. */
HotPath hot_path_compute(const Selection *selection, size_t limit);
