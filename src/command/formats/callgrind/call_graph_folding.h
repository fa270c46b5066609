/*
 * Lines take most of a large graph's memory, and a summary shows ten of them. So as each function
 * ends, its lines that cannot be among the dearest become one place without a line. Functions and
 * calls keep their exact costs.
 */
#pragma once

#include "formats/callgrind/call_graph.h"

/* With `dearest_lines` zero, nothing is folded. */
GraphFolding folding_begin(size_t dearest_lines);
void folding_free(GraphFolding *folding);

void folding_end_block(CallGraph *graph);

/* Gives a function its lines again, because it has come again and may make one of them dear. */
void folding_undo(CallGraph *graph, FunctionId function);
