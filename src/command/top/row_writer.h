/* Writes one row of the screen from left to right. Any text is escaped, and cut to fit. */
#pragma once

#include <curses.h>

#include "base/text.h"
#include "top/state.h"

typedef struct RowWriter {
    int row;
    int column;
    attr_t base; /* what the whole row has */
} RowWriter;

static inline attr_t row_writer_color(uint32_t layer) {
    return COLOR_PAIR(layer + 1);
}

/* Starts a row, and fills it with `base`. */
RowWriter row_writer_start(int row, attr_t base);

/* Takes exactly `width` columns, or what is left of the row. */
void row_writer_cell(RowWriter *writer, attr_t style, int width, TextCut cut, const char *text);

__attribute__((format(printf, 3, 4))) void row_writer_write(RowWriter *writer, attr_t style,
                                                            const char *format, ...);

/* The column headings at `row`, and the table's rows below them. */
void draw_table(Top *top, int row);
