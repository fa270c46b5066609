#include "top/row_writer.h"

#include "base/memory.h"

RowWriter row_writer_start(int row, attr_t base) {
    attrset(base);
    mvhline(row, 0, ' ' | base, COLS);
    return (RowWriter){.row = row, .base = base};
}

void row_writer_cell(RowWriter *writer, attr_t style, int width, TextCut cut, const char *text) {
    width = width < COLS - writer->column ? width : COLS - writer->column;
    if (width <= 0) {
        return;
    }
    OWNED_STRING fitted = text_fit(text, (size_t)width, cut);
    /* Colours would make patches in a row that is reversed. */
    attrset(writer->base & A_REVERSE ? writer->base | (style & A_BOLD) : writer->base | style);
    mvaddstr(writer->row, writer->column, fitted);
    writer->column += width;
}

void row_writer_write(RowWriter *writer, attr_t style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED_STRING text = memory_vformat(format, arguments);
    va_end(arguments);
    row_writer_cell(writer, style, (int)text_width(text), CUT_END, text);
}
