/* A piece of a longer text, which it does not own. Parsers take words and numbers off its start. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/array.h"

typedef struct Span {
    const char *start;
    const char *end;
} Span;

static inline Span span_of(const char *text) {
    return (Span){text, text + strlen(text)};
}

static inline Span span_of_bytes(const Bytes *bytes) {
    return (Span){bytes->items, bytes->items + bytes->count};
}

/* The same, without the byte order mark that a file of UTF-8 may start with. */
Span text_of(const Bytes *bytes);

static inline size_t span_size(Span span) {
    return (size_t)(span.end - span.start);
}

static inline bool span_is_empty(Span span) {
    return span.start == span.end;
}

/* The arguments of "%.*s", cut to a length that suits a message. */
#define SPAN_EXCERPT(span) (int)(span_size(span) < 60 ? span_size(span) : 60), (span).start

static inline bool span_starts_with(Span span, const char *text) {
    return span_size(span) >= strlen(text) && memcmp(span.start, text, strlen(text)) == 0;
}

static inline bool span_ends_with(Span span, const char *text) {
    return span_size(span) >= strlen(text) &&
           memcmp(span.end - strlen(text), text, strlen(text)) == 0;
}

static inline bool span_same(Span left, Span right) {
    return span_size(left) == span_size(right) &&
           (span_is_empty(left) || memcmp(left.start, right.start, span_size(left)) == 0);
}

static inline bool span_equals(Span span, const char *text) {
    return span_same(span, span_of(text));
}

/* Where `text` first is in the span, or NULL. */
static inline const char *span_find(Span span, const char *text) {
    return memmem(span.start, span_size(span), text, strlen(text));
}

static inline bool is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r';
}

static inline bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static inline void span_skip_blanks(Span *span) {
    while (span->start < span->end && is_blank(*span->start)) {
        span->start++;
    }
}

/* Without blanks at either end. */
static inline Span span_trim(Span span) {
    span_skip_blanks(&span);
    while (span.start < span.end && is_blank(span.end[-1])) {
        span.end--;
    }
    return span;
}

/* Each span_take function that gives false leaves the span as it was. */

static inline bool span_take(Span *span, const char *text) {
    const bool is_there = span_starts_with(*span, text);
    span->start += is_there ? strlen(text) : 0;
    return is_there;
}

/* The text up to `separator`, or all of it. The separator is dropped. */
static inline Span span_take_until(Span *span, char separator) {
    const char *found = memchr(span->start, separator, span_size(*span));
    const Span taken = {span->start, found ? found : span->end};
    span->start = found ? found + 1 : span->end;
    return taken;
}

/* Decimal digits, of a number below 2^64. */
static inline bool span_take_unsigned(Span *span, uint64_t *number) {
    const char *next = span->start;
    uint64_t value = 0;
    for (const char *end = span->end; next < end && is_digit(*next); next++) {
        const uint64_t digit = (uint64_t)(*next - '0');
        if (value >= UINT64_MAX / 10 && (value > UINT64_MAX / 10 || digit > UINT64_MAX % 10)) {
            return false;
        }
        value = 10 * value + digit;
    }
    const bool has_digits = next > span->start;
    *number = value;
    span->start = next;
    return has_digits;
}

/* Like span_take_unsigned, in base 16, without "0x". */
bool span_take_hexadecimal(Span *span, uint64_t *number);

/*
 * A number such as -12.5, 12,5 or 1.25e1, times ten to the power of `decimals`. It is exact but for
 * rounding to the nearest integer, and false if that needs more than 64 bits.
 */
bool span_take_decimal(Span *span, int decimals, int64_t *number);

/* The first or the last word, which is empty if there is none. Blanks around it are dropped. */
Span span_take_word(Span *span);
Span span_take_last_word(Span *span);
