/* One row for each command that ran. */
#include "analysis/command_costs.h"
#include "report/views.h"

enum { NAME, RUNS, WALL, AVERAGE, LONGEST, CPU, CPU_SHARE };

static const TableColumn columns[] = {
    {"command", "command", COLUMN_NAME, 0},   {"runs", "runs", COLUMN_COUNT, 0},
    {"wall", "wall", COLUMN_AMOUNT, 0},       {"average", "average", COLUMN_AMOUNT, 2},
    {"longest", "longest", COLUMN_AMOUNT, 3}, {"cpu", "CPU", COLUMN_AMOUNT, 0},
    {"cpu_percent", "", COLUMN_SHARE, 1},
};

static void add_row(Table *table, const CommandCost *sum, int64_t all_cpu, Style style) {
    Cell *cells = table_add_row(table);
    cells[NAME] = cell_styled(sum->name, style);
    cells[RUNS] = cell_number(sum->runs);
    cells[WALL] = cell_number(sum->wall);
    cells[AVERAGE] = cell_number(sum->wall / sum->runs);
    cells[LONGEST] = cell_number(sum->longest);
    cells[CPU] = cell_number(sum->cpu);
    cells[CPU_SHARE] = cell_fraction(fraction_of(sum->cpu, all_cpu));
}

/*
 * The summary has the other programs that the command runs, if it runs several times and spends a
 * good part of its time in them.
 */
static void keep_notable(CommandCosts *costs) {
    enum { LEAST_PART = 10 };
    const int64_t all = command_costs_sum(costs, 0).own_wall;
    ARRAY_KEEP_IF(cost, costs, cost->is_other_program && cost->own_wall >= all / LEAST_PART);
    costs->count = command_costs_sum(costs, 0).runs > 1 ? costs->count : 0;
    command_costs_sort_by_own_wall(costs);
}

Table view_processes(const Selection *selection, const ViewOptions *options) {
    if (options->has_details && selection->profile->processes.count > 0) {
        return view_runs(selection, options);
    }
    Table table = TABLE_OF("nanoseconds", columns);
    CommandCosts costs = command_costs_compute(selection->profile, options->sort);
    const int64_t all_cpu = command_costs_sum(&costs, 0).cpu;
    if (options->is_brief) {
        keep_notable(&costs);
    }
    const size_t shown = view_limit(options, costs.count);
    for (size_t i = 0; i < shown; i++) {
        add_row(&table, &costs.items[i], all_cpu, NULL);
    }
    if (shown < costs.count && !options->is_brief) {
        CommandCost rest = command_costs_sum(&costs, shown);
        rest.name = cell_rest(&table, costs.count - shown, "command").text;
        add_row(&table, &rest, all_cpu, STYLE_FAINT);
    }
    if (!options->is_brief) {
        table.footnote =
            costs.count > 0
                ? "A command's wall time includes its children's, and its CPU time does not."
                : "No processes here. Only `seam record` notes them.";
    }
    ARRAY_FREE(&costs);
    return table;
}
