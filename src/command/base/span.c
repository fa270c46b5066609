#include "base/span.h"

#include <ctype.h>

/* Any larger one gives zero or an overflow. */
enum { LARGEST_EXPONENT = 1000 };

Span text_of(const Bytes *bytes) {
    Span text = span_of_bytes(bytes);
    span_take(&text, "\xef\xbb\xbf");
    return text;
}

bool span_take_hexadecimal(Span *span, uint64_t *number) {
    const char *next = span->start;
    uint64_t value = 0;
    for (; next < span->end && isxdigit((unsigned char)*next); next++) {
        if (value >> 60) {
            return false;
        }
        value = value << 4 | (uint64_t)(is_digit(*next) ? *next - '0' : (*next | 0x20) - 'a' + 10);
    }
    const bool has_digits = next > span->start;
    *number = value;
    span->start = next;
    return has_digits;
}

static Span take_digits(Span *span) {
    const char *start = span->start;
    while (span->start < span->end && is_digit(*span->start)) {
        span->start++;
    }
    return (Span){start, span->start};
}

static int take_exponent(Span *span) {
    Span rest = *span;
    uint64_t size = 0;
    if (!span_take(&rest, "e") && !span_take(&rest, "E")) {
        return 0;
    }
    const bool is_negative = !span_take(&rest, "+") && span_take(&rest, "-");
    if (!span_take_unsigned(&rest, &size)) {
        return 0;
    }
    *span = rest;
    return (is_negative ? -1 : 1) * (size < LARGEST_EXPONENT ? (int)size : LARGEST_EXPONENT);
}

/* The digits of both parts are numbered as one row, with zeros on either side. */
static int digit_at(Span whole, Span fraction, int64_t index) {
    if (index < 0 || (size_t)index >= span_size(whole) + span_size(fraction)) {
        return 0;
    }
    return ((size_t)index < span_size(whole) ? whole.start[index]
                                             : fraction.start[(size_t)index - span_size(whole)]) -
           '0';
}

bool span_take_decimal(Span *span, int decimals, int64_t *number) {
    Span rest = *span;
    const bool is_negative = span_take(&rest, "-");
    const Span whole = take_digits(&rest);
    Span fraction = {rest.start, rest.start};
    if (span_size(rest) > 1 && is_digit(rest.start[1]) &&
        (span_take(&rest, ".") || span_take(&rest, ","))) {
        fraction = take_digits(&rest);
    }
    if (span_is_empty(whole) && span_is_empty(fraction)) {
        return false;
    }
    const int64_t kept = (int64_t)span_size(whole) + decimals + take_exponent(&rest);
    int64_t value = 0;
    for (int64_t i = 0; i < kept; i++) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit_at(whole, fraction, i), &value)) {
            return false;
        }
    }
    if (__builtin_add_overflow(value, digit_at(whole, fraction, kept) >= 5, &value)) {
        return false;
    }
    *number = is_negative ? -value : value;
    *span = rest;
    return true;
}

Span span_take_word(Span *span) {
    span_skip_blanks(span);
    Span word = {span->start, span->start};
    while (word.end < span->end && !is_blank(*word.end)) {
        word.end++;
    }
    span->start = word.end;
    span_skip_blanks(span);
    return word;
}

Span span_take_last_word(Span *span) {
    *span = span_trim(*span);
    Span word = {span->end, span->end};
    while (word.start > span->start && !is_blank(word.start[-1])) {
        word.start--;
    }
    *span = span_trim((Span){span->start, word.start});
    return word;
}
