/* Text for XML, which Graphviz's labels also are. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/text.h"

/* Writes the user's text at most `width` columns wide. It is shortened, and then escaped. */
void markup_write(FILE *stream, const char *text, size_t width, TextCut cut);

static inline void markup_write_whole(FILE *stream, const char *text) {
    markup_write(stream, text, SIZE_MAX, CUT_END);
}
