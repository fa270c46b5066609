/* Writes one row of the screen from left to right. Any text is escaped, and cut to fit. */
#pragma once

#include <curses.h>

#include "base/text.h"
#include "top/state.h"

typedef struct Pen {
    int row;
    int column;
    attr_t base; /* what the whole row has */
} Pen;

static inline attr_t pen_color(uint32_t layer) {
    return COLOR_PAIR(layer + 1);
}

/* Starts a row, and fills it with `base`. */
Pen pen_start(int row, attr_t base);

/* Takes exactly `width` columns, or what is left of the row. */
void pen_cell(Pen *pen, attr_t style, int width, TextCut cut, const char *text);

__attribute__((format(printf, 3, 4))) void pen_write(Pen *pen, attr_t style, const char *format,
                                                     ...);

/* The column headings at `row`, and the board's rows below them. */
void draw_board(Top *top, int row);
