#include "base/memory.h"
#include "model/numbers.h"
#include "top/row_writer.h"

enum { SHARE_WIDTH = 7, AMOUNT_WIDTH = 9, LAYER_WIDTH = 9, GAP = 2, ROOMY_SCREEN = 72 };

typedef struct Layout {
    bool is_roomy; /* enough for amounts */
    bool has_layers;
    int name;
    int place;
    int source_place;
} Layout;

static int widen(int width, const char *text, int limit) {
    const int wanted = (int)text_width(text);
    return wanted <= width ? width : wanted < limit ? wanted : limit;
}

static Layout lay_out(const Top *top, const Row *rows, size_t count) {
    const bool is_roomy = COLS >= ROOMY_SCREEN;
    const bool has_source = top->tab == TAB_LINES && top->pages.count == 1;
    const int room = COLS - BY_NAME * SHARE_WIDTH - 2 * GAP - (is_roomy ? AMOUNT_WIDTH : 0) -
                     (is_roomy && !has_source ? LAYER_WIDTH : 0);
    Layout layout = {.is_roomy = is_roomy, .name = strlen("function"), .place = strlen("where")};
    layout.has_layers = is_roomy && !has_source;
    for (const Row *row = rows; row < rows + count; row++) {
        if (row->kind == ROW_SOURCE) {
            layout.source_place = widen(layout.source_place, row->place, room / 2);
        } else if (row->kind == ROW_COST) {
            layout.name = widen(layout.name, row->name, has_source ? room / 4 : room * 2 / 3);
            layout.place = widen(layout.place, row->place, has_source ? room / 3 : room);
        }
    }
    return layout;
}

static void draw_headings(const Top *top, const Layout *layout, int row) {
    const bool is_list = top->pages.count == 1;
    const bool has_source = is_list && top->tab == TAB_LINES;
    const char *const names[] = {"now", has_source ? "own" : "self", "total"};
    const attr_t sorted = A_BOLD | A_UNDERLINE;
    RowWriter writer = row_writer_start(row, A_NORMAL);
    for (Order order = 0; order < BY_NAME; order++) {
        const bool is_sorted = is_list && order == top->order;
        writer.column += SHARE_WIDTH - (int)strlen(names[order]) - is_sorted;
        row_writer_write(&writer, is_sorted ? sorted : A_DIM, "%s%s", is_sorted ? "▾" : "",
                         names[order]);
        writer.column += order == BY_SELF && layout->is_roomy ? AMOUNT_WIDTH : 0;
    }
    writer.column += GAP;
    row_writer_cell(&writer, A_DIM, layout->has_layers ? LAYER_WIDTH : 0, CUT_END, "time in");
    row_writer_cell(&writer, is_list && top->order == BY_NAME ? sorted : A_DIM, layout->name + GAP,
                    CUT_END, "function");
    row_writer_cell(&writer, A_DIM, layout->place + GAP, CUT_END, "where");
    row_writer_write(&writer, A_DIM, "%s", has_source ? "source" : "");
}

static void draw_values(RowWriter *writer, const LiveTable *table, const Layout *layout,
                        const Row *row) {
    enum { HOT_PART = 10 };
    for (Order order = 0; order < BY_NAME; order++) {
        const int64_t value = row->values[order];
        const bool is_hot = order != BY_TOTAL && value >= table->wholes[order] / HOT_PART;
        row_writer_write(writer, is_hot ? A_BOLD : A_NORMAL, "%*s", SHARE_WIDTH,
                         value ? number_percent(fraction_of(value, table->wholes[order])).text
                               : "");
        if (order == BY_SELF && layout->is_roomy) {
            const Number amount = number_amount(value, table->unit);
            const int end = writer->column + AMOUNT_WIDTH;
            writer->column = end - (int)text_width(amount.text);
            row_writer_write(writer, A_DIM, "%s", value ? amount.text : "");
            writer->column = end;
        }
    }
    writer->column += GAP;
}

static void draw_source(RowWriter *writer, attr_t style, const char *text) {
    enum { TAB_WIDTH = 4 };
    while (*text) {
        const int length = (int)strcspn(text, "\t\r");
        row_writer_write(writer, style, "%.*s", length, text);
        text += length;
        writer->column += *text == '\t' ? TAB_WIDTH : 0;
        text += *text != '\0';
    }
}

static void draw_row(RowWriter *writer, const LiveTable *table, const Layout *layout,
                     const Row *row) {
    if (row->kind == ROW_HEADING) {
        row_writer_write(writer, A_BOLD, " %s", row->name);
        return;
    }
    draw_values(writer, table, layout, row);
    if (row->kind == ROW_SOURCE) {
        row_writer_cell(writer, A_DIM, layout->source_place, CUT_START, row->place);
    } else {
        row_writer_cell(writer, row_writer_color(row->layer), layout->has_layers ? LAYER_WIDTH : 0,
                        CUT_END, layer_name(row->layer));
        row_writer_cell(writer, layout->has_layers ? A_NORMAL : row_writer_color(row->layer),
                        layout->name, CUT_NAME, row->name);
        writer->column += GAP;
        row_writer_cell(writer, A_DIM, layout->place, CUT_START, row->place);
    }
    writer->column += GAP;
    draw_source(writer, row->values[BY_TOTAL] ? A_NORMAL : A_DIM, row->text);
}

static const char *why_empty(const Top *top) {
    if (top->table.wholes[BY_SELF] == 0) {
        return "Waiting for samples…";
    }
    if (top->pages.count > 1) {
        return "This function has no samples now. Esc goes back.";
    }
    if (top->search.count > 0 || top->layers) {
        return "Nothing matches. Esc shows all.";
    }
    return "No lines here. Builtins have none, and native code needs debug information (-g).";
}

void draw_table(Top *top, int row) {
    const LiveTable *table = &top->table;
    const size_t height = top_list_height(top);
    Page *page = ARRAY_LAST(&top->pages);
    if (table->rows.count == 0) {
        RowWriter writer = row_writer_start(row + 1, A_DIM);
        row_writer_write(&writer, A_NORMAL, "  %s", why_empty(top));
        return;
    }
    if (page->cursor < page->first_row) {
        page->first_row = page->cursor;
    } else if (page->cursor >= page->first_row + height) {
        page->first_row = page->cursor + 1 - height;
    }
    const Row *rows = table->rows.items + page->first_row;
    const size_t left = table->rows.count - page->first_row;
    const size_t count = MIN(left, height);
    const Layout layout = lay_out(top, rows, count);
    draw_headings(top, &layout, row);
    for (size_t i = 0; i < count; i++) {
        RowWriter writer = row_writer_start(
            row + 1 + (int)i, page->first_row + i == page->cursor ? A_REVERSE : A_NORMAL);
        draw_row(&writer, table, &layout, &rows[i]);
    }
}
