#include "string_buffer.h"

enum { FLOAT_DIGITS = 14, LONGEST_EXCERPT = 32 };

void buffer_add_letter(StringBuffer *buffer, char letter) {
    if (buffer->length + 1 < sizeof buffer->letters) {
        buffer->letters[buffer->length++] = letter;
        buffer->letters[buffer->length] = '\0';
    }
}

void buffer_add(StringBuffer *buffer, const char *letters) {
    for (; *letters; letters++) {
        buffer_add_letter(buffer, *letters);
    }
}

/* With a point before the last `decimals` digits, and without the zeros that end those. */
static void add_decimal(StringBuffer *buffer, bool is_negative, uint64_t digits, int decimals) {
    char letters[32] = {0};
    char *start = &letters[sizeof letters - 1];
    for (; decimals > 0 && digits % 10 == 0; decimals--) {
        digits /= 10;
    }
    for (int i = 0; digits > 0 || i <= decimals; i++, digits /= 10) {
        if (i == decimals && i > 0) {
            *--start = '.';
        }
        *--start = (char)('0' + digits % 10);
    }
    buffer_add(buffer, is_negative ? "-" : "");
    buffer_add(buffer, start);
}

void buffer_add_integer(StringBuffer *buffer, int64_t value) {
    add_decimal(buffer, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

void buffer_add_float(StringBuffer *buffer, double value) {
    enum { LOWEST_PLAIN = -4, HIGHEST_PLAIN = FLOAT_DIGITS - 2 };
    const long double unit = 1e13L; /* of the first of FLOAT_DIGITS */
    long double size = value < 0 ? -value : value;
    int exponent = 0;
    if (!__builtin_isfinite(value)) {
        buffer_add(buffer, value < 0 ? "-inf" : "inf");
        return;
    }
    for (; size >= 10; exponent++) {
        size /= 10;
    }
    for (; size > 0 && size < 1; exponent--) {
        size *= 10;
    }
    const bool is_plain = exponent >= LOWEST_PLAIN && exponent <= HIGHEST_PLAIN;
    const size_t start = buffer->length;
    add_decimal(buffer, value < 0, (uint64_t)(size * unit + 0.5L),
                FLOAT_DIGITS - 1 - (is_plain ? exponent : 0));
    if (!is_plain) {
        buffer_add(buffer, "e");
        buffer_add_integer(buffer, exponent);
    } else if (!strrchr(&buffer->letters[start], '.')) {
        buffer_add(buffer, ".0");
    }
}

void buffer_add_excerpt(StringBuffer *buffer, const SeamMemory *memory, Text text,
                        const char *quote) {
    char start[LONGEST_EXCERPT + 1];
    const size_t length = text_copy(memory, text, start, sizeof start);
    buffer_add(buffer, quote);
    buffer_add(buffer, length == 0 && !quote[0] ? "?" : start);
    buffer_add(buffer, length > strlen(start) ? "..." : "");
    buffer_add(buffer, quote);
}

bool has_word(const char *list, const char *word) {
    const size_t length = strlen(word);
    for (size_t size; *list; list += size + strspn(list + size, " ")) {
        size = strcspn(list, " ");
        if (size == length && memcmp(list, word, length) == 0) {
            return true;
        }
    }
    return false;
}

char *put_utf8(char *to, uint32_t letter) {
    enum { TAIL_BITS = 6 };
    static const uint8_t leads[LONGEST_UTF8] = {0, 0xc0, 0xe0, 0xf0};
    int tails = (letter >= 0x80) + (letter >= 0x800) + (letter >= 0x10000);
    *to++ = (char)(leads[tails] | letter >> TAIL_BITS * tails);
    while (tails-- > 0) {
        *to++ = (char)(0x80 | (letter >> TAIL_BITS * tails & 0x3f));
    }
    return to;
}
