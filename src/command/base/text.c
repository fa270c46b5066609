#include "base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "base/array.h"
#include "base/memory.h"

enum { ESCAPE_WIDTH = sizeof "\\x00" - 1, LAST_CODE_POINT = 0x10ffff };

#define ELLIPSIS "…"

/* One character, or one byte that is part of none. */
typedef struct Glyph {
    size_t size;
    size_t width;
    bool is_valid;
    bool is_printable;
} Glyph;

/* These count as printable, but reorder the text around them. */
static bool is_direction_control(wchar_t letter) {
    return (letter >= 0x202a && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
}

static Glyph read_glyph(const char *text) {
    mbstate_t state = {0};
    wchar_t letter = 0;
    const size_t size = mbrtowc(&letter, text, strnlen(text, MB_CUR_MAX), &state);
    if (size > MB_CUR_MAX || letter > LAST_CODE_POINT) {
        return (Glyph){.size = 1, .width = ESCAPE_WIDTH};
    }
    const int width = is_direction_control(letter) ? -1 : wcwidth(letter);
    return (Glyph){.size = size,
                   .width = width < 0 ? size * ESCAPE_WIDTH : (size_t)width,
                   .is_valid = true,
                   .is_printable = width >= 0};
}

/* With `also` NULL, every valid character is kept. */
static void append_escaped(Bytes *to, const char *text, const char *end, const char *also) {
    bytes_append_text(to, "");
    while (text < end) {
        const Glyph glyph = read_glyph(text);
        const bool is_kept = also ? glyph.is_printable && !strchr(also, *text) : glyph.is_valid;
        for (size_t i = 0; i < glyph.size; i++, text++) {
            char escape[ESCAPE_WIDTH + 1];
            if (!is_kept) {
                snprintf(escape, sizeof escape, "\\x%02x", (unsigned char)*text);
            }
            bytes_append(to, is_kept ? text : escape, is_kept ? 1 : ESCAPE_WIDTH);
        }
    }
}

char *text_escape(const char *text, const char *also) {
    Bytes escaped = {0};
    append_escaped(&escaped, text, text + strlen(text), also);
    return escaped.items;
}

char *text_repair(const char *text) {
    return text_escape(text, NULL);
}

size_t text_width(const char *text) {
    size_t width = 0;
    while (*text) {
        const Glyph glyph = read_glyph(text);
        width += glyph.width;
        text += glyph.size;
    }
    return width;
}

/* Steps over glyphs up to `width` columns: as many as fit, or with `at_least` as few as fill it. */
static const char *skip_columns(const char *text, size_t width, bool at_least) {
    for (size_t used = 0; *text;) {
        const Glyph glyph = read_glyph(text);
        if (at_least ? used >= width : used + glyph.width > width) {
            break;
        }
        used += glyph.width;
        text += glyph.size;
    }
    return text;
}

/* How many bytes at `at` have angle brackets that are none: those of "operator<<" or "->". */
static size_t measure_operator(const char *at) {
    if (strncmp(at, "operator", strlen("operator")) == 0) {
        return strlen("operator") + strspn(at + strlen("operator"), "<>=-");
    }
    return strncmp(at, "->", 2) == 0 ? 2 : 0;
}

/* It follows a name or an operator, as against "<module>", "f.<locals>.g" or Rust's "<T as
 * Trait>::f". */
static bool opens_arguments(const char *name, const char *at) {
    return at > name && (isalnum((unsigned char)at[-1]) || strchr("_:+*/%|^)]", at[-1]));
}

/* Keeps `kept` levels of arguments. Returns false if the brackets do not pair up. */
static bool append_collapsed(Bytes *to, const char *name, unsigned kept) {
    enum { DEEPEST = 64 };
    uint64_t are_arguments = 0; /* a bit for each open bracket, the innermost lowest */
    unsigned depth = 0;
    bytes_append_text(to, "");
    for (const char *at = name; *at && depth < DEEPEST;) {
        const size_t skipped = measure_operator(at);
        const unsigned before = (unsigned)__builtin_popcountll(are_arguments);
        if (!skipped && *at == '<') {
            are_arguments = are_arguments << 1 | opens_arguments(name, at);
            depth++;
        } else if (!skipped && *at == '>') {
            are_arguments >>= 1;
            depth--;
        }
        const unsigned after = (unsigned)__builtin_popcountll(are_arguments);
        bytes_append(to, at, before > kept && after > kept ? 0 : skipped ? skipped : 1);
        bytes_append_text(to, before == kept && after > kept ? ELLIPSIS : "");
        at += skipped ? skipped : 1;
    }
    return depth == 0;
}

char *text_collapse_arguments(const char *name, size_t width) {
    enum { MOST_KEPT = 3 };
    char *result = memory_format("%s", name);
    for (unsigned kept = MOST_KEPT + 1; kept-- > 0 && text_width(result) > width;) {
        Bytes collapsed = {0};
        if (!append_collapsed(&collapsed, name, kept)) {
            ARRAY_FREE(&collapsed);
            break;
        }
        free(result);
        result = collapsed.items;
    }
    return result;
}

char *text_fit(const char *text, size_t width, TextCut cut) {
    OWNED_STRING collapsed = cut == CUT_NAME ? text_collapse_arguments(text, width) : NULL;
    text = collapsed ? collapsed : text;
    const size_t whole = text_width(text);
    if (whole <= width || width == 0) {
        return text_escape(width ? text : "", "");
    }
    /* A name's end says more than its start. */
    const size_t head = cut == CUT_END ? width - 1 : cut == CUT_NAME ? (width - 1) / 3 : 0;
    Bytes fitted = {0};
    append_escaped(&fitted, text, skip_columns(text, head, false), "");
    bytes_append_text(&fitted, ELLIPSIS);
    if (cut != CUT_END) {
        append_escaped(&fitted, skip_columns(text, whole - (width - 1 - head), true),
                       text + strlen(text), "");
    }
    return fitted.items;
}
