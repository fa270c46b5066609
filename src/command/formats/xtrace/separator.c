#include "formats/xtrace/separator.h"

#include "base/memory.h"

enum { LONGEST_SEPARATOR = 32 };

/* A colour has lost its escape if that is the byte that bash repeats. */
static size_t colour_size(Span text) {
    Span rest = text;
    span_take(&rest, "\033");
    if (!span_take(&rest, "[")) {
        return 0;
    }
    while (!span_is_empty(rest) && rest.start - text.start < LONGEST_SEPARATOR &&
           (is_digit(*rest.start) || *rest.start == ';')) {
        rest.start++;
    }
    return is_digit(rest.start[-1]) && span_take(&rest, "m") ? (size_t)(rest.start - text.start)
                                                             : 0;
}

static bool take_digits(Span *text, size_t count) {
    const char *start = text->start;
    uint64_t number = 0;
    return span_take_unsigned(text, &number) && text->start == start + count;
}

/* As in +01:00 and -0800. */
static size_t zone_size(Span text) {
    Span rest = text;
    if (!span_take(&rest, "+") && !span_take(&rest, "-")) {
        return 0;
    }
    Span plain = rest;
    if (take_digits(&plain, 4) && span_starts_with(plain, " ")) {
        return (size_t)(plain.start - text.start);
    }
    return take_digits(&rest, 2) && span_take(&rest, ":") && take_digits(&rest, 2)
               ? (size_t)(rest.start - text.start)
               : 0;
}

size_t xtrace_separator_piece(Span text) {
    static const char *const labels[] = {"pid", "PID", "line", "Line", "UTC", "GMT", "Z ", "Z]"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (span_starts_with(text, labels[i])) {
            return strlen(labels[i]);
        }
    }
    const size_t size = colour_size(text) + zone_size(text);
    if (size > 0 || span_is_empty(text)) {
        return size;
    }
    /* bash leaves the last two of \[ and \]. */
    return *text.start && strchr(" \t|[]():<>,;@#+$=-\001\002", *text.start);
}

size_t xtrace_separator_size(Span text, bool is_last) {
    for (size_t size = 0;;) {
        const char *at = text.start + size;
        const size_t piece = xtrace_separator_piece((Span){at, text.end});
        const bool starts_word = size > 0 && strchr(" \t>", at[-1]);
        if (piece == 0 || size + piece > LONGEST_SEPARATOR ||
            (is_last && (strchr("([pPlL", *at) || (starts_word && *at == ':')))) {
            return size;
        }
        size += piece;
    }
}
