/* Works out a log's PS4 from its first lines. Everyone writes their own, so no list would do. */
#pragma once

#include "base/array.h"
#include "formats/xtrace/layout.h"

typedef ARRAY(Span) XtraceLines;

/* False if the lines are not a trace with timestamps. */
bool xtrace_learn(const XtraceLines *lines, XtraceLayout *layout);

/* Whether a line is a record under one of the usual PS4s that have no time. */
bool xtrace_match_untimed(Span line, XtraceRecord *record);

/* Whether they look like a trace under a PS4 that has no time. */
bool xtrace_is_untimed(const XtraceLines *lines);
