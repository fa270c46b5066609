/* The spans of a trace, which may come in any order, nested by their times into stacks. */
#pragma once

#include "formats/import/import.h"
#include "formats/json/tape.h"

typedef enum TraceRole { TRACE_WHOLE, TRACE_BEGIN, TRACE_END, TRACE_PAIRED } TraceRole;

/* One event: a whole span, or one end of it. */
typedef struct TraceSpan {
    int64_t start;
    int64_t end;
    const Json *source;
    uint32_t track; /* a thread, or what pairs asynchronous events */
    StringId name;
    uint32_t layer;
    TraceRole role;
} TraceSpan;

typedef ARRAY(TraceSpan) TraceSpans;

typedef struct TraceFaults {
    size_t unopened;
    size_t unclosed;
    size_t overlapping;
} TraceFaults;

/* Leaves only whole spans. One that never ends lasts until `trace_end`. */
void trace_spans_pair(TraceSpans *spans, int64_t trace_end, TraceFaults *faults);

/*
 * Adds the datasets "duration", of self times from their starts, and "calls". The tracks are
 * threads. The message continues a sentence that starts with the file's name.
 */
bool trace_spans_nest(TraceSpans *spans, Import *import, const JsonTape *tape, TraceFaults *faults,
                      Error *error);
