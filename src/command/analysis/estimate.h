/* Stacks for a profile that has only a call graph. */
#pragma once

#include "model/profile.h"

/*
 * Gives each dataset of SHAPE_GRAPH estimated stacks, by sharing each function's cost among its
 * callers in proportion. Each line's self cost and the edges stay exact. Stacks have no recursion,
 * and their number is at most a constant more than that of lines and edges.
 */
void estimate_stacks(Profile *profile);

/* A sentence for any output that shows such stacks. */
#define ESTIMATE_NOTICE                                                                        \
    "The stacks are an estimate: the profile has only calls from one function to another, so " \
    "each function's cost is shared among its callers in proportion."
