#include "top/row_writer.h"

#include "base/memory.h"

Pen pen_start(int row, attr_t base) {
    attrset(base);
    mvhline(row, 0, ' ' | base, COLS);
    return (Pen){.row = row, .base = base};
}

void pen_cell(Pen *pen, attr_t style, int width, TextCut cut, const char *text) {
    width = width < COLS - pen->column ? width : COLS - pen->column;
    if (width <= 0) {
        return;
    }
    OWNED_STRING fitted = text_fit(text, (size_t)width, cut);
    /* Colours would make patches in a row that is reversed. */
    attrset(pen->base & A_REVERSE ? pen->base | (style & A_BOLD) : pen->base | style);
    mvaddstr(pen->row, pen->column, fitted);
    pen->column += width;
}

void pen_write(Pen *pen, attr_t style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED_STRING text = memory_vformat(format, arguments);
    va_end(arguments);
    pen_cell(pen, style, (int)text_width(text), CUT_END, text);
}
