/* The VM report for people. */
#include <math.h>

#include "base/memory.h"
#include "report/overview.h"
#include "report/vm.h"

static void write_title(const Terminal *terminal, const char *title) {
    fputc('\n', terminal->stream);
    terminal_line(terminal, STYLE_STRONG, title);
}

/* Frees the table. An empty one is left out. */
static void write_section(const Terminal *terminal, const char *title, Table table) {
    if (table_row_count(&table) > 0) {
        write_title(terminal, title);
        table_write_text(&table, terminal);
    }
    table_free(&table);
}

static void add_item(Table *table, const char *name, const char *value) {
    if (value[0]) {
        Cell *cells = table_add_row(table);
        cells[0] = cell_styled(name, STYLE_FAINT);
        cells[1] = cell_text(interner_format(&table->strings, "%s", value));
    }
}

Table vm_general_table(const Selection *selection, const VmReport *report) {
    static const TableColumn columns[] = {{NULL, "", COLUMN_NAME, 0}, {NULL, "", COLUMN_NAME, 0}};
    const Profile *profile = selection->profile;
    const int64_t rate = llround(overview_rate(selection));
    Table table = TABLE_OF("", columns);
    ARRAY_EACH(runtime, &profile->runtimes) {
        OWNED_STRING name =
            memory_format("%s%s%s", profile_string(profile, runtime->name),
                          runtime->version ? " " : "", profile_string(profile, runtime->version));
        add_item(&table, "VM", name);
        add_item(&table, "path", profile_string(profile, runtime->path));
    }
    add_item(&table, "date", vm_date(profile).text);
    if (profile->recording.duration > 0) {
        add_item(&table, "elapsed", number_time(profile->recording.duration).text);
    }
    if (rate > 0) {
        add_item(&table, "rate", interner_format(&table.strings, "%s Hz", number_count(rate).text));
    }
    ARRAY_EACH(fact, &report->groups[VM_FACTS]) {
        add_item(&table, fact->name,
                 cell_measured(&table, fact->name, &fact->values, fact->values.last).text);
    }
    return table;
}

enum { NAME, SAMPLES, SELF, VM_SHARE, SHARE, BAR };

static void add_share(Table *table, const Selection *selection, Cell name, const Cost *cost,
                      const Cost *in_vm) {
    Cell *cells = table_add_row(table);
    cells[NAME] = name;
    cells[SAMPLES] = cell_number(cost->samples);
    cells[SELF] = cell_number(cost->value);
    if (in_vm && in_vm->value > 0) {
        cells[VM_SHARE] = cell_fraction(fraction_of(cost->value, in_vm->value));
    }
    cells[SHARE] = cells[BAR] = cell_share(selection, cost->value);
    cells[BAR].style = name.style;
}

static Table sample_table(const Selection *selection, const VmReport *report) {
    static const TableColumn columns[] = {
        {NULL, "where", COLUMN_NAME, 0},   {NULL, "samples", COLUMN_COUNT, 1},
        {NULL, "", COLUMN_AMOUNT, 2},      {NULL, "of VM", COLUMN_SHARE, 0},
        {NULL, "of all", COLUMN_SHARE, 0}, {NULL, "", COLUMN_BAR, 3}};
    static const char *const names[VM_PART_COUNT] = {"  generated code", "  its own code",
                                                     "elsewhere", "in no function"};
    Table table = TABLE_OF(selection->unit, columns);
    add_share(&table, selection, cell_text("in the VM"), &report->in_vm, &report->in_vm);
    for (VmPartKind kind = 0; kind < VM_PART_COUNT; kind++) {
        const VmPart *part = &report->parts[kind];
        const Cost *in_vm = vm_includes(kind) ? &report->in_vm : NULL;
        add_share(&table, selection, cell_text(names[kind]), &part->cost, in_vm);
        for (uint32_t layer = 0; kind == VM_OWN_CODE && layer < LAYER_COUNT; layer++) {
            if (part->layers[layer].value > 0) {
                const char *name = interner_format(&table.strings, "    %s", layer_name(layer));
                add_share(&table, selection, cell_styled(name, terminal_layer_style(layer)),
                          &part->layers[layer], in_vm);
            }
        }
    }
    if (report->in_vm.value == 0 && selection->profile->runtimes.count == 0) {
        table.footnote = "No VM here. It takes a runtime that Seam has an adapter for, or one "
                         "that uses <seam/runtime.h>.";
    }
    return table;
}

void vm_write_text(const Selection *selection, const ViewOptions *options,
                   const Terminal *terminal) {
    VmReport report = vm_compute(selection, options->sort);
    bool has_measures = false;
    write_section(terminal, "General", vm_general_table(selection, &report));
    write_section(terminal, "Samples", sample_table(selection, &report));
    for (VmPartKind kind = 0; kind < VM_PART_COUNT; kind++) {
        write_section(terminal, vm_part_titles[kind].text,
                      vm_part_table(selection, options, &report, kind));
    }
    for (VmGroup group = VM_FACTS + 1; group < VM_GROUP_COUNT; group++) {
        has_measures = has_measures || report.groups[group].count > 0;
        write_section(terminal, vm_group_titles[group].text,
                      vm_group_table(selection->profile, &report, group));
    }
    if (has_measures && selection->total.value != selection->unfiltered.value) {
        terminal_say(terminal, STYLE_FAINT, "Measures are of the whole run, whatever the filter.");
    }
    vm_free(&report);
}
