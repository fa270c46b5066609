/*
 * Makes the user's bytes safe to show. These read UTF-8, so the locale's LC_CTYPE must be that.
 * The caller frees each result.
 */
#pragma once

#include <stddef.h>

/* Writes control characters, stray bytes and the ASCII characters in `also` as \xNN. */
char *text_escape(const char *text, const char *also);

/* Escapes only the bytes that are not UTF-8. */
char *text_repair(const char *text);

/* How many columns of a terminal text_escape's result takes. */
size_t text_width(const char *text);

/*
 * A function's name, not escaped, with the arguments of its templates as "<…>". They go from the
 * innermost on, until the name is at most `width` columns wide or has none left.
 */
char *text_collapse_arguments(const char *name, size_t width);

/* CUT_NAME is for a function's name: it collapses templates' arguments, and then cuts the middle.
 */
typedef enum TextCut { CUT_END, CUT_START, CUT_NAME } TextCut;

/* Escaped, and at most `width` columns wide. An ellipsis shows the cut, which splits no escape. */
char *text_fit(const char *text, size_t width, TextCut cut);
