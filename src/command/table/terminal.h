/* Text for people: as wide as the terminal, in colour where that is wanted, and always escaped. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct Terminal {
    FILE *stream;
    size_t width; /* SIZE_MAX for a file or pipe, unless COLUMNS is set */
    bool has_color;
} Terminal;

/* The parameters of an SGR sequence. NULL is plain. */
typedef const char *Style;

#define STYLE_STRONG "1"
#define STYLE_FAINT "2"
#define STYLE_WARNING "33"

Style terminal_layer_style(uint32_t layer);

/* Honours NO_COLOR, TERM=dumb and COLUMNS. */
Terminal terminal_open(FILE *stream);

/* Writes text that is escaped already. */
void terminal_write(const Terminal *terminal, Style style, const char *escaped);

/* One line, shortened if need be. */
void terminal_line(const Terminal *terminal, Style style, const char *text);

/* A paragraph, wrapped at its spaces. */
__attribute__((format(printf, 3, 4))) void terminal_say(const Terminal *terminal, Style style,
                                                        const char *format, ...);

/* An indented shell command. If it is too long, it is continued in a way that a shell can read. */
void terminal_command(const Terminal *terminal, Style style, const char *command);
