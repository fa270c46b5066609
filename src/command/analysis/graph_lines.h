/* The costs of a graph's lines. */
#pragma once

#include "analysis/lines.h"

typedef void LineTaker(const LineCost *line, void *context);

/*
 * Passes on each line of the listed functions, from a selection that has a graph. It holds only one
 * function's lines at a time, as a callgrind file may have millions.
 */
void graph_lines_each(const Selection *selection, LineTaker *take, void *context);
