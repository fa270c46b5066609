/* The VM report: its tables of the whole run, and where it counts each stack. */
#include "base/memory.h"
#include "page/parts.h"
#include "report/vm.h"

typedef struct PlacedStack {
    StackId stack;
    VmPartKind part;
    StringId tier;
    Location frame;
} PlacedStack;

static void put_table_column(Packet *packet, const Table *table, size_t index) {
    const TableColumn *column = &table->columns[index];
    yajl_gen_map_open(packet->json);
    json_string(packet->json, "title", column->title);
    json_boolean(packet->json, "isText", column_is_text(column));
    json_open_array(packet->json, "cells");
    for (size_t row = 0; row < table_row_count(table); row++) {
        OWNED_STRING text = cell_as_text(table, column, &table_row(table, row)[index]);
        put_name(packet, text);
    }
    yajl_gen_array_close(packet->json);
    yajl_gen_map_close(packet->json);
}

/* Frees the table. An empty one is left out. */
static void put_section(Packet *packet, const char *title, Table table) {
    if (table_row_count(&table) > 0) {
        yajl_gen_map_open(packet->json);
        json_string(packet->json, "title", title);
        json_open_array(packet->json, "columns");
        for (size_t column = 0; column < table.column_count; column++) {
            if (table.columns[column].title && table_uses_column(&table, column)) {
                put_table_column(packet, &table, column);
            }
        }
        yajl_gen_array_close(packet->json);
        yajl_gen_map_close(packet->json);
    }
    table_free(&table);
}

static void put_sections(Packet *packet, const Selection *selection, const VmReport *report) {
    json_open_array(packet->json, "sections");
    put_section(packet, "General", vm_general_table(selection, report));
    for (VmGroup group = VM_FACTS + 1; group < VM_GROUP_COUNT; group++) {
        put_section(packet, vm_group_titles[group].text,
                    vm_group_table(selection->profile, report, group));
    }
    yajl_gen_array_close(packet->json);
}

static void put_placed_stacks(Packet *packet, const Selection *everything) {
    ARRAY(PlacedStack) placed = {0};
    SELECTION_EACH(path, everything) {
        const VmPlace place = vm_place(everything->profile, &path);
        ARRAY_PUSH(&placed, (PlacedStack){path.stack, place.part, place.tier, *place.frame});
    }
    json_open_array(packet->json, "parts");
    for (VmPartKind kind = 0; kind < VM_PART_COUNT; kind++) {
        yajl_gen_map_open(packet->json);
        json_string(packet->json, "title", vm_part_titles[kind].text);
        json_boolean(packet->json, "isInVm", vm_includes(kind));
        json_boolean(packet->json, "isSplitByLayer", kind == VM_OWN_CODE);
        yajl_gen_map_close(packet->json);
    }
    yajl_gen_array_close(packet->json);
    PUT_STEPS(packet, "stack", &placed, row->stack);
    PUT_NUMBERS(packet, "part", &placed, row->part);
    PUT_NAMES(packet, "tier", &placed, profile_string(everything->profile, row->tier));
    PUT_NUMBERS(packet, "function", &placed, row->frame.function);
    PUT_NUMBERS(packet, "file", &placed, row->frame.file);
    PUT_NUMBERS(packet, "line", &placed, row->frame.line);
    PUT_NUMBERS(packet, "bytecode", &placed, row->frame.bytecode);
    ARRAY_FREE(&placed);
}

void put_vm_report(Packet *packet, const Selection *selection, const Selection *everything) {
    const Profile *profile = selection->profile;
    VmReport report = vm_compute(selection, SORT_SELF);
    if (report.in_vm.value > 0 || profile->runtimes.count > 0 || profile->measures.count > 0) {
        json_open_map(packet->json, "vm");
        put_sections(packet, selection, &report);
        put_placed_stacks(packet, everything);
        yajl_gen_map_close(packet->json);
    }
    vm_free(&report);
}
