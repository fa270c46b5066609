/* What people put between the fields of PS4. No separator has a "%", so a pattern can hold it. */
#pragma once

#include "base/span.h"

/* The size of the mark, colour, label or time zone that starts `text`, or zero. */
size_t xtrace_separator_piece(Span text);

/* The size of a run of them. The one before the command stops at what a command may start with. */
size_t xtrace_separator_size(Span text, bool is_last);
