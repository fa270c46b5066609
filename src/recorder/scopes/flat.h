/*
 * Calls that have no room in the tree, and all calls under them, are "flat": they are added up by
 * function and caller, in the cuts and totals of wire/nodes.h. A function's figures stay exact, and
 * only the rest of its path is lost. Flat frames are always the innermost ones of a thread.
 */
#pragma once

#include "scopes/calls.h"

/* The root of the flat nodes is given this depth, which no path reaches. */
enum { FLAT_DEPTH = TREE_MAX_DEPTH + 1 };

static inline bool node_is_flat(const WireNode *node) {
    return node->depth >= FLAT_DEPTH;
}

/* The node for a flat call from `caller`. NULL if flat_add_node has to make it. */
WireNode *flat_find_node(const WireNode *caller, Identity identity, WireNodeKind kind);

/* NULL if memory is short. Call it with signals blocked. */
WireNode *flat_add_node(const WireNode *caller, Identity identity, WireNodeKind kind,
                        SeamFunction function);

/* For the top frame, which is timed. Returns `token`, so that a probe can end in a jump here. */
SeamToken flat_start_clocks(Frame *frame, SeamToken token);

/* The frame's own clock has been stopped already. */
void flat_stop_clocks(const Frame *frame, int64_t now);

/* Adds a sample to the cut and the totals under the top frame, which is flat. Signal-safe. */
void flat_add_sample(int64_t weight);
