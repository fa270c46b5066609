/* One row a source line. */
#include "analysis/lines.h"
#include "report/views.h"

enum {
    OWN_SHARE,
    OWN,
    SELF,
    TOTAL_SHARE,
    TOTAL,
    CALLS,
    VOLUME,
    FUNCTION,
    CALLEE = FUNCTION + FUNCTION_COLUMN_COUNT,
    SOURCE
};

static const TableColumn columns[] = {
    {"own_percent", "own", COLUMN_SHARE, 0},
    {"own", "", COLUMN_AMOUNT, 4},
    {"self", NULL, COLUMN_AMOUNT, 0},
    {"total_percent", "total", COLUMN_SHARE, 3},
    {"total", NULL, COLUMN_AMOUNT, 0},
    {"function_calls", "its function's calls", COLUMN_COUNT, 5},
    {"function_volume", NULL, COLUMN_COUNT, 0},
    FUNCTION_COLUMNS(0),
    {"mostly_in", "mostly in", COLUMN_FUNCTION, 1},
    {"source", "source", COLUMN_NAME, 0},
};

static void add_line(Table *table, const Selection *selection, const ViewOptions *options,
                     const LineCost *line) {
    Cell *cells = table_add_row(table);
    cells[OWN_SHARE] = cell_share(selection, line->own.value);
    cells[SELF] = cell_number(line->self);
    cells[TOTAL] = cell_number(line->total);
    cells_for_function(&cells[FUNCTION], selection, line->key.function);
    cells_for_line(&cells[FUNCTION], table, selection, line->key.file, line->key.line);
    cells[SOURCE] = cell_source(table, selection->profile, line->key.file, line->key.line, false);
    if (line->callee_value > line->own.value / 2) {
        cells[CALLEE] = cell_styled(selection_label(selection, line->callee)->name, STYLE_STRONG);
    }
    if (options->is_brief && cells[SOURCE].is_known) {
        cells[FUNCTION + FUNCTION_SHOWN] = (Cell){0};
    }
    if (options->is_brief) {
        return;
    }
    cells_for_count(&cells[CALLS], counts_of_function(&selection->counts, line->key.function));
    cells[OWN] = cell_number(line->own.value);
    cells[TOTAL_SHARE] = cell_share(selection, line->total);
}

Table view_lines(const Selection *selection, const ViewOptions *options) {
    Table table = TABLE_OF(selection->unit, columns);
    TopLines top =
        lines_compute_top(selection, options->is_brief ? SORT_SELF : options->sort, options->top);
    const size_t shown = top.lines.count;
    int64_t rest = top.own;
    ARRAY_EACH(line, &top.lines) {
        rest -= line->own.value;
        if (!options->is_brief || line->own.value > 0) {
            add_line(&table, selection, options, line);
        }
    }
    if (shown < top.count && !options->is_brief) {
        Cell *cells = table_add_row(&table);
        cells[OWN_SHARE] = cell_share(selection, rest);
        cells[OWN] = cell_number(rest);
        cells_for_rest(&cells[FUNCTION], &table, top.count - shown, "line");
    }
    if (!options->is_brief) {
        table.footnote =
            top.count
                ? "own: the line itself, and what it calls that has no source here, such as "
                  "builtins and the collector"
                : "No lines here. Builtins have none, and native code needs debug information "
                  "(-g).";
    }
    ARRAY_FREE(&top.lines);
    return table;
}
