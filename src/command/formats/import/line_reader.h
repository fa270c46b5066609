/* The lines of a text file, however it was saved, and errors that say which line is at fault. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/span.h"

/* A title, or what a profiler prints as it starts, may come before a format's own lines. */
enum { MAX_TITLE_LINES = 3 };

typedef struct LineReader {
    Span rest;
    Span line;     /* without its line break, which is LF or CRLF */
    size_t number; /* of `line`, from 1 */
    const char *start;
} LineReader;

/* Whether its lines end in CR alone. It would pass for one long line, so no format takes it. */
bool text_has_only_returns(const Bytes *contents);

LineReader line_reader_open(const Bytes *contents);

/* The same, but of as much of the file's start as it should take to recognize a format. */
LineReader line_reader_peek(const Bytes *contents);

/* Steps to the next line, and reports progress. Gives false at the end. */
static inline bool line_reader_next(LineReader *lines) {
    if (span_is_empty(lines->rest)) {
        return false;
    }
    lines->line = span_take_until(&lines->rest, '\n');
    lines->line.end -= span_ends_with(lines->line, "\r");
    lines->number++;
    progress_advance((size_t)(lines->rest.start - lines->start));
    return true;
}

/* Likewise, for a reader that has found the next line's LF itself. `end` is just after that. */
static inline void line_reader_skip_to(LineReader *lines, const char *end) {
    lines->line = (Span){lines->rest.start, end - 1};
    lines->rest.start = end;
    lines->number++;
}

/* Whether the file ends within this line, with no line break. */
static inline bool line_reader_is_cut(const LineReader *lines) {
    return lines->line.end == lines->rest.end;
}

/*
 * Turns the cause in `error` into "is malformed at line 3: CAUSE", or "is cut short at..." if the
 * file ends within the line. Gives false.
 */
bool line_reader_blame(const LineReader *lines, Error *error);
