/* What the text of a traced command tells. */
#pragma once

#include "base/span.h"

/* `strings` ends with NULL. */
bool xtrace_text_is_among(Span text, const char *const *strings);

/* The first word, without its quotes. */
Span xtrace_command_name(Span command);

/* The "NAME=" that starts an assignment, or nothing. */
Span xtrace_command_assigns(Span command);

/* The file that `.` or `source` reads, or nothing. */
Span xtrace_command_sources(Span command);

/* Whether the command may start a shell on `file`. */
bool xtrace_command_runs(Span command, Span file);

/* Whether one path ends the other. PS4 may drop directories, and the shell may add them. */
bool xtrace_paths_agree(Span left, Span right);

Span xtrace_path_base(Span path);
