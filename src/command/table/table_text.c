/* Lays a table out to fit the terminal. */
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "table/table.h"

enum {
    GAP = 2,
    BAR_WIDTH = 24,
    READABLE_WIDTH = 18, /* spare columns go before a name is cut shorter than this */
    WIDEST_TEXT = 160,
    WIDEST_TEMPLATE =
        60, /* a longer name loses its templates' arguments, however much room there is */
};

/* The caller frees the result. */
static char *format_bar(double fraction) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    Bytes bar = {0};
    bytes_append_text(&bar, "");
    for (long left = lround(fraction * BAR_WIDTH * 8); left > 0; left -= 8) {
        bytes_append_text(&bar, eighths[MIN(left, 8)]);
    }
    return bar.items;
}

char *cell_as_text(const Table *table, const TableColumn *column, const Cell *cell) {
    if (!cell->is_known) {
        return memory_format("%s", "");
    }
    switch (column->kind) {
    case COLUMN_FLAG:
        return memory_format("%s", cell->value ? column->title : "");
    case COLUMN_ID:
        return memory_format("%s", cell_as_data(table, column, cell).text);
    case COLUMN_COUNT:
        return memory_format("%s", number_count(cell->value).text);
    case COLUMN_AMOUNT:
        return memory_format("%s", number_amount(cell->value, table->unit).text);
    case COLUMN_SHARE:
        return memory_format("%s", number_percent(cell->fraction).text);
    case COLUMN_FINE_SHARE:
        return cell->fraction < 1e-5 ? memory_format("<0.001%%")
                                     : memory_format(cell->fraction < 0.01 ? "%.3f%%" : "%.1f%%",
                                                     100 * cell->fraction);
    case COLUMN_FINE_RATE:
        if (cell->fraction > 0 && cell->fraction < 99.95) {
            return memory_format("%.*f", cell->fraction < 0.995 ? 2 : 1, cell->fraction);
        }
        __attribute__((fallthrough));
    case COLUMN_RATE:
        return memory_format("%s", number_rounded(cell->value).text);
    case COLUMN_MARGIN:
        return memory_format("±%.1f", 100 * cell->fraction);
    case COLUMN_BAR:
        return format_bar(cell->fraction);
    case COLUMN_FUNCTION:
        return text_collapse_arguments(cell->text, WIDEST_TEMPLATE);
    default:
        return memory_format("%s", cell->text);
    }
}

static size_t guides_width(const Cell *cell) {
    return cell->guides ? text_width(cell->guides) : 0;
}

/* Zero for a column that is not shown. */
static size_t natural_width(const Table *table, size_t index) {
    const TableColumn *column = &table->columns[index];
    size_t widest = 0;
    for (size_t row = 0; column->title && row < table_row_count(table); row++) {
        OWNED_STRING text = cell_as_text(table, column, &table_row(table, row)[index]);
        const size_t width = guides_width(&table_row(table, row)[index]) + text_width(text);
        widest = MAX(widest, width);
    }
    widest = widest > 0 && strlen(column->title) > widest ? strlen(column->title) : widest;
    return MIN(widest, WIDEST_TEXT);
}

typedef struct Layout {
    size_t *widths;
    size_t *guides; /* the widest in each column */
} Layout;

/* A column's width, if no name were wider than `cap`. */
static size_t capped_width(const Table *table, const Layout *layout, size_t index, size_t cap) {
    const size_t most = layout->guides[index] + cap;
    return column_is_name(&table->columns[index]) && layout->widths[index] > most
               ? most
               : layout->widths[index];
}

static size_t line_width(const Table *table, const Layout *layout, size_t cap) {
    size_t sum = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (layout->widths[i] > 0) {
            sum += (sum ? GAP : 0) + capped_width(table, layout, i, cap);
        }
    }
    return sum;
}

static bool drop_spare_column(const Table *table, size_t *widths) {
    size_t *dropped = NULL;
    int highest = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (widths[i] > 0 && table->columns[i].spare > highest) {
            highest = table->columns[i].spare;
            dropped = &widths[i];
        }
    }
    if (dropped) {
        *dropped = 0;
    }
    return dropped != NULL;
}

static void fit_widths(const Table *table, size_t *widths, size_t available) {
    const Layout layout = {widths, memory_allocate(table->column_count, sizeof(size_t))};
    for (size_t row = 0; row < table_row_count(table); row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const size_t width = guides_width(&table_row(table, row)[i]);
            layout.guides[i] = MAX(layout.guides[i], width);
        }
    }
    while (line_width(table, &layout, READABLE_WIDTH) > available &&
           drop_spare_column(table, widths)) {
    }
    if (line_width(table, &layout, READABLE_WIDTH / 2) > available) {
        memset(layout.guides, 0, table->column_count * sizeof(size_t)); /* they are cut too */
    }
    size_t cap = WIDEST_TEXT;
    while (cap > 1 && line_width(table, &layout, cap) > available) {
        cap--;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        widths[i] = capped_width(table, &layout, i, cap);
    }
    free(layout.guides);
}

/* The caller frees the result, which is escaped. */
static char *fit_cell(const Table *table, const TableColumn *column, const Cell *cell,
                      size_t width) {
    OWNED_STRING raw = cell_as_text(table, column, cell);
    OWNED_STRING guides = text_fit(cell->guides ? cell->guides : "", width - 1, CUT_START);
    OWNED_STRING fitted = text_fit(raw, width - text_width(guides),
                                   column->kind == COLUMN_PATH                           ? CUT_START
                                   : column->kind == COLUMN_FUNCTION && !cell->is_remark ? CUT_NAME
                                                                                         : CUT_END);
    return memory_format("%s%s", guides, fitted);
}

/* Without `cells` it writes the titles. Spaces wait until text follows, so no line ends in one. */
static void write_row(const Table *table, const size_t *widths, const Cell *cells,
                      const Terminal *terminal) {
    size_t spaces = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        if (widths[i] == 0) {
            continue;
        }
        OWNED_STRING fitted = cells ? fit_cell(table, column, &cells[i], widths[i])
                                    : text_fit(column->title, widths[i], CUT_END);
        const size_t padding = widths[i] - text_width(fitted);
        const bool is_left_aligned = column_is_text(column) || column->kind == COLUMN_BAR;
        spaces += is_left_aligned ? 0 : padding;
        if (fitted[0]) {
            fprintf(terminal->stream, "%*s", (int)spaces, "");
            terminal_write(terminal, cells ? cells[i].style : STYLE_FAINT, fitted);
            spaces = 0;
        }
        spaces += GAP + (is_left_aligned ? padding : 0);
    }
    fputc('\n', terminal->stream);
}

static bool has_titles(const Table *table) {
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].title && table->columns[i].title[0]) {
            return true;
        }
    }
    return false;
}

size_t table_spare_width(const Table *table, size_t width) {
    size_t used = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const size_t column = natural_width(table, i);
        used += column ? column + GAP : 0;
    }
    const size_t spare = width > used + READABLE_WIDTH ? width - used : READABLE_WIDTH;
    return MIN(spare, WIDEST_TEXT);
}

void table_write_text(const Table *table, const Terminal *terminal) {
    size_t *widths = memory_allocate(table->column_count, sizeof *widths);
    for (size_t i = 0; i < table->column_count; i++) {
        widths[i] = natural_width(table, i);
    }
    fit_widths(table, widths, terminal->width);
    if (table_row_count(table) > 0 && has_titles(table)) {
        write_row(table, widths, NULL, terminal);
    }
    for (size_t row = 0; row < table_row_count(table); row++) {
        write_row(table, widths, table_row(table, row), terminal);
    }
    if (table->footnote) {
        terminal_say(terminal, STYLE_FAINT, "%s", table->footnote);
    }
    free(widths);
}
