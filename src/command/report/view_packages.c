/* One row a package. */
#include "analysis/describe.h"
#include "analysis/package_costs.h"
#include "base/memory.h"
#include "report/views.h"

enum { SELF_SHARE, MARGIN, SELF, TOTAL_SHARE, TOTAL, SAMPLES, NAME, IS_MINE };

static const TableColumn columns[] = {
    {"self_percent", "self", COLUMN_SHARE, 0},
    {"margin_percent", "error", COLUMN_MARGIN, 3},
    {"self", "", COLUMN_AMOUNT, 1},
    {"total_percent", "total", COLUMN_SHARE, 0},
    {"total", "", COLUMN_AMOUNT, 2},
    {"samples", NULL, COLUMN_COUNT, 0},
    {"name", "package", COLUMN_FUNCTION, 0},
    {"is_mine", "yours", COLUMN_FLAG, 0},
};

static Cell *add_self(Table *table, const Selection *selection, const Cost *self) {
    Cell *cells = table_add_row(table);
    cells[SELF_SHARE] = cell_share(selection, self->value);
    cells[SELF] = cell_number(self->value);
    cells[SAMPLES] = cell_number(self->samples);
    if (self->samples > 0) {
        cells[MARGIN] = cell_fraction(cost_margin(self, &selection->total));
    }
    return cells;
}

Table view_packages(const Selection *selection, const ViewOptions *options) {
    Table table = TABLE_OF(selection->unit, columns);
    PackageCosts costs = package_costs_compute(selection, options->sort);
    const size_t shown = view_limit(options, costs.count);
    Cost rest = {0};
    for (size_t i = 0; i < costs.count; i++) {
        const PackageCost *cost = &costs.items[i];
        if (i >= shown) {
            cost_add(&rest, &cost->self);
            continue;
        }
        Cell *cells = add_self(&table, selection, &cost->self);
        cells[TOTAL_SHARE] = cell_share(selection, cost->total);
        cells[TOTAL] = cell_number(cost->total);
        cells[NAME] = cell_text(packages_name(&selection->packages, cost->package));
        cells[IS_MINE] = cell_number(packages_is_mine(&selection->packages, cost->package));
    }
    if (shown < costs.count) {
        const Cell name = cell_rest(&table, costs.count - shown, "package");
        add_self(&table, selection, &rest)[NAME] = name;
    }
    OWNED_STRING guess = describe_mine(selection);
    table.footnote = interner_format(&table.strings, "%s", guess);
    ARRAY_FREE(&costs);
    return table;
}
