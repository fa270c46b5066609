/* The tables of the VM report. */
#include <time.h>

#include "base/clock.h"
#include "report/vm.h"

const VmTitle vm_part_titles[VM_PART_COUNT] = {{"generated", "Generated code"},
                                               {"own_code", "The VM's own code"},
                                               {"elsewhere", "Elsewhere"},
                                               {"no_function", "In no function"}};

const VmTitle vm_group_titles[VM_GROUP_COUNT] = {{"facts", "Facts"},
                                                 {"memory", "Memory"},
                                                 {"collections", "Collections"},
                                                 {"compactions", "Code compactions"},
                                                 {"phases", "Other phases"},
                                                 {"events", "Events"},
                                                 {"gauges", "Gauges"}};

Number vm_date(const Profile *profile) {
    const time_t seconds = profile->recording.start_time / SECOND;
    struct tm parts;
    Number date = {0};
    if (seconds > 0 && gmtime_r(&seconds, &parts)) {
        strftime(date.text, sizeof date.text, "%FT%TZ", &parts);
    }
    return date;
}

/* ---- Functions ---- */

enum {
    PART,
    PART_SHARE,
    SHARE,
    SELF,
    SAMPLES,
    CUMULATIVE,
    MAIN_LAYER,
    TIERS,
    FUNCTION,
    FIRST = FUNCTION + FUNCTION_COLUMN_COUNT,
    LAST,
    SOURCE
};

static const TableColumn part_columns[] = {
    {"part", NULL, COLUMN_WORD, 0},
    {"part_percent", "of part", COLUMN_SHARE, 0},
    {"percent", "of all", COLUMN_SHARE, 0},
    {"self", NULL, COLUMN_AMOUNT, 0},
    {"samples", "samples", COLUMN_COUNT, 2},
    {"cumulative_percent", "cum", COLUMN_SHARE, 3},
    {"mostly_in", "time in", COLUMN_WORD, 5},
    {"tiers", "tiers", COLUMN_NAME, 4},
    FUNCTION_COLUMNS(1),
    {"first_offset", NULL, COLUMN_ID, 0},
    {"last_offset", NULL, COLUMN_ID, 0},
    {NULL, "source", COLUMN_NAME, 6},
};

typedef struct PartWriter {
    Table *table;
    const Selection *selection;
    const ViewOptions *options;
    const VmPart *part;
    VmPartKind kind;
    int64_t cumulative;
} PartWriter;

static Cell *add_cost(const PartWriter *writer, const Cost *self) {
    Cell *cells = table_add_row(writer->table);
    cells[PART] = cell_text(vm_part_titles[writer->kind].key);
    cells[PART_SHARE] = cell_fraction(fraction_of(self->value, writer->part->cost.value));
    cells[SHARE] = cell_share(writer->selection, self->value);
    cells[SELF] = cell_number(self->value);
    cells[SAMPLES] = cell_number(self->samples);
    return cells;
}

static Cell *add_running_cost(PartWriter *writer, const Cost *self) {
    Cell *cells = add_cost(writer, self);
    writer->cumulative += self->value;
    cells[CUMULATIVE] = cell_fraction(fraction_of(writer->cumulative, writer->part->cost.value));
    return cells;
}

static void add_range(const PartWriter *writer, FunctionId function, const VmRange *range) {
    Table *table = writer->table;
    Cell *cells = add_cost(writer, &range->self);
    const char *name = interner_format(&table->strings, "  line %u", range->line);
    if (range->first) {
        cells[FIRST] = cell_number(range->first - 1);
        cells[LAST] = cell_number(range->last - 1);
        name = range->first == range->last
                   ? interner_format(&table->strings, "  bytecode %u", range->first - 1)
                   : interner_format(&table->strings, "  bytecodes %u-%u", range->first - 1,
                                     range->last - 1);
    }
    cells_for_function(&cells[FUNCTION], writer->selection, function);
    cells[FUNCTION + FUNCTION_PLACE] = cells[FUNCTION + FUNCTION_LINE] = (Cell){0};
    cells_for_line(&cells[FUNCTION], table, writer->selection, range->file, range->line);
    cells[FUNCTION + FUNCTION_SHOWN] = cell_text(name);
    cells[SOURCE] = cell_source(table, writer->selection->profile, range->file, range->line, false);
    cells[PART_SHARE].style = cells[SHARE].style = cells[SAMPLES].style = STYLE_FAINT;
}

static Cell cell_tiers(Table *table, const Profile *profile, const VmFunction *function) {
    const char *text = "";
    ARRAY_EACH(tier, &function->tiers) {
        text = interner_format(&table->strings, "%s%s%s", text, text[0] ? ", " : "",
                               profile_string(profile, tier->name));
    }
    return cell_text(text);
}

static void add_function(PartWriter *writer, const VmFunction *function) {
    enum { PRUNED_AFTER = 5 };
    Cell *cells = add_running_cost(writer, &function->self);
    cells[MAIN_LAYER] =
        writer->kind != VM_NO_FUNCTION ? cell_main_layer(function->layers) : (Cell){0};
    cells[TIERS] = cell_tiers(writer->table, writer->selection->profile, function);
    cells_for_function(&cells[FUNCTION], writer->selection, function->function);
    const size_t most = writer->options->is_text && writer->options->top ? PRUNED_AFTER : SIZE_MAX;
    for (size_t i = 0; writer->options->has_details && i < function->ranges.count && i < most;
         i++) {
        add_range(writer, function->function, &function->ranges.items[i]);
    }
}

static void add_part(Table *table, const Selection *selection, const ViewOptions *options,
                     const VmReport *report, VmPartKind kind) {
    const VmPart *part = &report->parts[kind];
    PartWriter writer = {table, selection, options, part, kind, 0};
    const size_t shown = view_limit(options, part->functions.count);
    Cost rest = {0};
    for (size_t i = 0; i < part->functions.count; i++) {
        if (i < shown) {
            add_function(&writer, &part->functions.items[i]);
        } else {
            cost_add(&rest, &part->functions.items[i].self);
        }
    }
    if (shown < part->functions.count) {
        cells_for_rest(&add_running_cost(&writer, &rest)[FUNCTION], table,
                       part->functions.count - shown, "function");
    }
}

Table vm_part_table(const Selection *selection, const ViewOptions *options, const VmReport *report,
                    VmPartKind kind) {
    Table table = TABLE_OF(selection->unit, part_columns);
    add_part(&table, selection, options, report, kind);
    return table;
}

Table view_vm(const Selection *selection, const ViewOptions *options) {
    Table table = TABLE_OF(selection->unit, part_columns);
    VmReport report = vm_compute(selection, options->sort);
    for (VmPartKind kind = 0; kind < VM_PART_COUNT; kind++) {
        add_part(&table, selection, options, &report, kind);
    }
    vm_free(&report);
    return table;
}

/* ---- Measures ---- */

static Table gauge_table(const VmMeasures *gauges) {
    enum { FIRST_VALUE, LAST_VALUE, GROWTH, LARGEST, VALUE_COUNT };
    static const TableColumn columns[] = {
        {"name", "measure", COLUMN_NAME, 0}, {"first", NULL, COLUMN_COUNT, 0},
        {NULL, "first", COLUMN_FIGURE, 2},   {"last", NULL, COLUMN_COUNT, 0},
        {NULL, "last", COLUMN_FIGURE, 1},    {"growth", NULL, COLUMN_COUNT, 0},
        {NULL, "growth", COLUMN_FIGURE, 0},  {"largest", NULL, COLUMN_COUNT, 0},
        {NULL, "largest", COLUMN_FIGURE, 0}};
    Table table = TABLE_OF("", columns);
    ARRAY_EACH(gauge, gauges) {
        const Measure *measure = &gauge->values;
        const int64_t values[VALUE_COUNT] = {
            measure->first, measure->last,
            (int64_t)((uint64_t)measure->last - (uint64_t)measure->first), measure->largest};
        Cell *cells = table_add_row(&table);
        cells[0] = cell_text(gauge->name);
        for (size_t i = measure->count > 0 ? FIRST_VALUE : LARGEST; i < VALUE_COUNT; i++) {
            Cell shown = cell_measured(&table, gauge->name, measure, values[i]);
            if (i == GROWTH && values[i] > 0) {
                shown.text = interner_format(&table.strings, "+%s", shown.text);
            }
            cells[1 + 2 * i] = cell_number(values[i]);
            cells[2 + 2 * i] = shown;
        }
    }
    return table;
}

static Table fact_table(const VmMeasures *facts) {
    static const TableColumn columns[] = {{"name", "measure", COLUMN_NAME, 0},
                                          {"value", NULL, COLUMN_COUNT, 0},
                                          {NULL, "value", COLUMN_FIGURE, 0}};
    Table table = TABLE_OF("", columns);
    ARRAY_EACH(fact, facts) {
        Cell *cells = table_add_row(&table);
        cells[0] = cell_text(fact->name);
        cells[1] = cell_number(fact->values.last);
        cells[2] = cell_measured(&table, fact->name, &fact->values, fact->values.last);
    }
    return table;
}

Table vm_group_table(const Profile *profile, const VmReport *report, VmGroup group) {
    const VmMeasures *measures = &report->groups[group];
    if (group == VM_FACTS) {
        return fact_table(measures);
    }
    if (group == VM_MEMORY || group == VM_GAUGES) {
        return gauge_table(measures);
    }
    Table table = measures_table();
    ARRAY_EACH(measure, measures) {
        measures_add_row(&table, profile, measure->name, &measure->values)[MEASURES_KIND_COLUMN] =
            (Cell){0};
    }
    return table;
}
