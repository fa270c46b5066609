/* One row an opcode. */
#include "analysis/opcodes.h"
#include "report/views.h"

enum { OPCODE, SHARE, MARGIN, SELF, SAMPLES, CUMULATIVE, MAIN_LAYER, BAR };

static const TableColumn columns[] = {
    {"opcode", "opcode", COLUMN_NAME, 0},          {"self_percent", "self", COLUMN_SHARE, 0},
    {"margin_percent", "error", COLUMN_MARGIN, 4}, {"self", "", COLUMN_AMOUNT, 1},
    {"samples", "samples", COLUMN_COUNT, 5},       {"cumulative_percent", "cum", COLUMN_SHARE, 3},
    {"mostly_in", "time in", COLUMN_WORD, 2},      {NULL, "", COLUMN_BAR, 6},
};

static Cell *add_row(Table *table, const Selection *selection, const Cost *self,
                     int64_t *cumulative) {
    Cell *cells = table_add_row(table);
    *cumulative += self->value;
    cells[SHARE] = cells[BAR] = cell_share(selection, self->value);
    cells[MARGIN] = cell_fraction(cost_margin(self, &selection->total));
    cells[SELF] = cell_number(self->value);
    cells[SAMPLES] = cell_number(self->samples);
    cells[CUMULATIVE] = cell_share(selection, *cumulative);
    return cells;
}

Table view_opcodes(const Selection *selection, const ViewOptions *options) {
    Table table = TABLE_OF(selection->unit, columns);
    Opcodes opcodes = opcodes_compute(selection, options->sort);
    const size_t shown = view_limit(options, opcodes.count);
    int64_t cumulative = 0;
    Cost rest = {0};
    for (size_t i = 0; i < opcodes.count; i++) {
        const OpcodeCost *cost = &opcodes.items[i];
        if (i >= shown) {
            cost_add(&rest, &cost->self);
            continue;
        }
        Cell *cells = add_row(&table, selection, &cost->self, &cumulative);
        cells[OPCODE] = cost->opcode ? cell_text(profile_string(selection->profile, cost->opcode))
                                     : cell_styled("(no listing)", STYLE_FAINT);
        cells[MAIN_LAYER] = cell_main_layer(cost->layers);
    }
    if (shown < opcodes.count) {
        add_row(&table, selection, &rest, &cumulative)[OPCODE] =
            cell_rest(&table, opcodes.count - shown, "opcode");
    }
    table.footnote = opcodes.count > 0
                         ? "An opcode has the time of the VM's helpers, and of code that was "
                           "compiled from it, but not that of calls or collections."
                         : "No bytecode here. It takes a runtime that gives bytecode offsets.";
    ARRAY_FREE(&opcodes);
    return table;
}
