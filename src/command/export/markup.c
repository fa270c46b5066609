#include "export/markup.h"

#include <string.h>

#include "base/memory.h"

void markup_write(FILE *stream, const char *text, size_t width, TextCut cut) {
    OWNED_STRING fitted = text_fit(text, width, cut);
    for (const char *at = fitted; *at; at++) {
        if (strchr("&<>\"'", *at)) {
            fprintf(stream, "&#%d;", *at);
        } else {
            fputc(*at, stream);
        }
    }
}
