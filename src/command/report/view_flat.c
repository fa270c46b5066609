/* One row a function. */
#include "report/views.h"

enum {
    SELF_SHARE,
    MARGIN,
    SELF,
    CUMULATIVE,
    TOTAL_SHARE,
    TOTAL,
    SAMPLES,
    CALLS,
    VOLUME,
    LAYER,
    MAIN_LAYER,
    FUNCTION
};

static const TableColumn columns[] = {
    {"self_percent", "self", COLUMN_SHARE, 0},
    {"margin_percent", "error", COLUMN_MARGIN, 1},
    {"self", "", COLUMN_AMOUNT, 5},
    {"cumulative_percent", "cum", COLUMN_SHARE, 3},
    {"total_percent", "total", COLUMN_SHARE, 0},
    {"total", "", COLUMN_AMOUNT, 6},
    {"samples", NULL, COLUMN_COUNT, 0},
    COUNT_COLUMNS,
    {"layer", NULL, COLUMN_WORD, 0},
    {"mostly_in", "time in", COLUMN_WORD, 4},
    FUNCTION_COLUMNS(2),
};

static Cell *add_row(Table *table, const Selection *selection, const ViewOptions *options,
                     const Cost *self, int64_t *cumulative) {
    Cell *cells = table_add_row(table);
    *cumulative += self->value;
    cells[SELF_SHARE] = cell_share(selection, self->value);
    cells[SELF] = cell_number(self->value);
    cells[SAMPLES] = cell_number(self->samples);
    if (!options->is_brief) {
        cells[CUMULATIVE] = cell_share(selection, *cumulative);
    }
    if (!options->is_brief && self->samples > 0) {
        cells[MARGIN] = cell_fraction(cost_margin(self, &selection->total));
    }
    return cells;
}

Table view_flat(const Selection *selection, const ViewOptions *options) {
    Table table = TABLE_OF(selection->unit, columns);
    TopFunctions top = flat_compute_top(selection, options->sort, options->top);
    size_t shown = top.functions.count;
    Cost rest = top.self;
    int64_t cumulative = 0;
    while (options->is_brief && options->sort == SORT_SELF && shown > 1 &&
           top.functions.items[shown - 1].self.value == 0) {
        shown--;
    }
    for (size_t i = 0; i < shown; i++) {
        const FunctionCost *cost = &top.functions.items[i];
        cost_subtract(&rest, &cost->self);
        Cell *cells = add_row(&table, selection, options, &cost->self, &cumulative);
        cells[TOTAL_SHARE] = cell_share(selection, cost->total.value);
        if (!options->is_brief) {
            cells[TOTAL] = cell_number(cost->total.value);
        }
        cells_for_count(&cells[CALLS], cost->count);
        cells[LAYER] =
            cell_text(layer_name(selection->profile->functions.items[cost->function].layer));
        cells[MAIN_LAYER] = cell_main_layer(cost->layers);
        cells_for_function(&cells[FUNCTION], selection, cost->function);
    }
    if (shown < top.count) {
        cells_for_rest(&add_row(&table, selection, options, &rest, &cumulative)[FUNCTION], &table,
                       top.count - shown, "function");
    }
    ARRAY_FREE(&top.functions);
    return table;
}
