/* The call graph: who calls whom, and from which line. */
#pragma once

#include "analysis/lines.h"

/*
 * `cost` counts a stack only for the call that first enters the callee. So a function's incoming
 * calls add up to its total, recursion or not. In a graph, both costs and the count are the file's
 * own for that line.
 */
typedef struct Call {
    CallKey key;
    StackId last_stack;
    Cost cost;
    Cost seen;   /* of all stacks that have this call, once each */
    Count count; /* counts with no line go to the dearest call between the two functions */
} Call;

typedef ARRAY(Call) Calls;

/*
 * By caller, and then the dearest first. Counted calls that no sample saw are there too. The caller
 * frees the array.
 */
Calls calls_compute(const Selection *selection);
