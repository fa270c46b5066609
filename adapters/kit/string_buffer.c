#include "string_buffer.h"

enum { FLOAT_DIGITS = 14, LONGEST_EXCERPT = 32 };

void phrase_add_letter(Phrase *phrase, char letter) {
    if (phrase->length + 1 < sizeof phrase->letters) {
        phrase->letters[phrase->length++] = letter;
        phrase->letters[phrase->length] = '\0';
    }
}

void phrase_add(Phrase *phrase, const char *letters) {
    for (; *letters; letters++) {
        phrase_add_letter(phrase, *letters);
    }
}

/* With a point before the last `decimals` digits, and without the zeros that end those. */
static void add_decimal(Phrase *phrase, bool is_negative, uint64_t digits, int decimals) {
    char buffer[32] = {0};
    char *start = &buffer[sizeof buffer - 1];
    for (; decimals > 0 && digits % 10 == 0; decimals--) {
        digits /= 10;
    }
    for (int i = 0; digits > 0 || i <= decimals; i++, digits /= 10) {
        if (i == decimals && i > 0) {
            *--start = '.';
        }
        *--start = (char)('0' + digits % 10);
    }
    phrase_add(phrase, is_negative ? "-" : "");
    phrase_add(phrase, start);
}

void phrase_add_integer(Phrase *phrase, int64_t value) {
    add_decimal(phrase, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

void phrase_add_float(Phrase *phrase, double value) {
    enum { LOWEST_PLAIN = -4, HIGHEST_PLAIN = FLOAT_DIGITS - 2 };
    const long double unit = 1e13L; /* of the first of FLOAT_DIGITS */
    long double size = value < 0 ? -value : value;
    int exponent = 0;
    if (!__builtin_isfinite(value)) {
        phrase_add(phrase, value < 0 ? "-inf" : "inf");
        return;
    }
    for (; size >= 10; exponent++) {
        size /= 10;
    }
    for (; size > 0 && size < 1; exponent--) {
        size *= 10;
    }
    const bool is_plain = exponent >= LOWEST_PLAIN && exponent <= HIGHEST_PLAIN;
    const size_t start = phrase->length;
    add_decimal(phrase, value < 0, (uint64_t)(size * unit + 0.5L),
                FLOAT_DIGITS - 1 - (is_plain ? exponent : 0));
    if (!is_plain) {
        phrase_add(phrase, "e");
        phrase_add_integer(phrase, exponent);
    } else if (!strrchr(&phrase->letters[start], '.')) {
        phrase_add(phrase, ".0");
    }
}

void phrase_add_excerpt(Phrase *phrase, const SeamMemory *memory, Text text, const char *quote) {
    char start[LONGEST_EXCERPT + 1];
    const size_t length = text_copy(memory, text, start, sizeof start);
    phrase_add(phrase, quote);
    phrase_add(phrase, length == 0 && !quote[0] ? "?" : start);
    phrase_add(phrase, length > strlen(start) ? "..." : "");
    phrase_add(phrase, quote);
}
