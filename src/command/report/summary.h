/* The first screen: the hot path, the user's dearest lines, and what stands out. */
#pragma once

#include "base/json_writer.h"
#include "report/views.h"

/* All that follows the heading. `path` is the profile's, or NULL for the default one. */
void summary_write_text(const Selection *selection, const ViewOptions *options, const char *path,
                        const Terminal *terminal);

/* Adds members to the object that is open. They are the same whatever the file is called. */
void summary_write_json(yajl_gen json, const Selection *selection);

/* How many rows of functions and of lines it shows for a call graph, which has no hot path. */
enum { SUMMARY_GRAPH_ROWS = 8 };

enum { SUMMARY_HOT_PATH_ROWS = 8, SUMMARY_LINE_ROWS = 5 };
