#include "base/text.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "base/array.h"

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

char *text_fit(const char *text, size_t width, TextCut cut) {
    const size_t whole = text_width(text);
    if (whole <= width || width == 0) {
        return text_escape(width ? text : "", "");
    }
    Bytes fitted = {0};
    if (cut == CUT_END) {
        append_escaped(&fitted, text, skip_columns(text, width - 1, false), "");
    }
    bytes_append_text(&fitted, ELLIPSIS);
    if (cut == CUT_START) {
        append_escaped(&fitted, skip_columns(text, whole - width + 1, true), text + strlen(text),
                       "");
    }
    return fitted.items;
}
