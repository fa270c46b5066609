#include "formats/import/line_reader.h"

/* Room for the longest headers, such as perf's on a machine with many processors. */
enum { PEEK_SIZE = 1 << 20 };

bool text_has_only_returns(const Bytes *contents) {
    const Span text = span_trim(text_of(contents));
    return !memchr(text.start, '\n', span_size(text)) &&
           !memchr(text.start, '\0', span_size(text)) && memchr(text.start, '\r', span_size(text));
}

LineReader line_reader_open(const Bytes *contents) {
    return (LineReader){.rest = text_of(contents), .start = contents->items};
}

LineReader line_reader_peek(const Bytes *contents) {
    LineReader lines = line_reader_open(contents);
    if (text_has_only_returns(contents)) {
        lines.rest.end = lines.rest.start;
    }
    if (span_size(lines.rest) > PEEK_SIZE) {
        Span beyond = {lines.rest.start + PEEK_SIZE, lines.rest.end};
        span_take_until(&beyond, '\n');
        lines.rest.end = beyond.start;
    }
    return lines;
}

bool line_reader_blame(const LineReader *lines, Error *error) {
    return FAIL(error, "is %s at line %zu: %s",
                line_reader_is_cut(lines) ? "cut short, or malformed," : "malformed", lines->number,
                error->message);
}
