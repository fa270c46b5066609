/* The VM report as a tree. docs/reference/json.md lists its fields, which are promised. */
#include <math.h>

#include "analysis/describe.h"
#include "base/memory.h"
#include "report/overview.h"
#include "report/vm.h"

typedef struct Writer {
    yajl_gen json;
    const Selection *selection;
    const ViewOptions *options;
    VmReport report;
} Writer;

static void put_percent(yajl_gen json, const char *key, int64_t part, int64_t whole) {
    if (whole > 0) {
        json_number(json, key, "%.2f", 100 * fraction_of(part, whole));
    }
}

static void put_cost(const Writer *writer, const Cost *self) {
    json_amount(writer->json, writer->selection, "self", self->value);
    json_integer(writer->json, "samples", self->samples);
    put_percent(writer->json, "percent", self->value, writer->selection->total.value);
}

static void put_group(const Writer *writer, VmGroup group) {
    Table table = vm_group_table(writer->selection->profile, &writer->report, group);
    if (table_row_count(&table) > 0) {
        json_table(writer->json, vm_group_titles[group].key, &table);
    }
    table_free(&table);
}

static void put_general(const Writer *writer) {
    const Profile *profile = writer->selection->profile;
    yajl_gen json = writer->json;
    OWNED_STRING command = describe_command(profile);
    json_open_map(json, "general");
    json_open_array(json, "runtimes");
    ARRAY_EACH(runtime, &profile->runtimes) {
        yajl_gen_map_open(json);
        json_string(json, "name", profile_string(profile, runtime->name));
        json_string(json, "version", profile_string(profile, runtime->version));
        json_string(json, "path", profile_string(profile, runtime->path));
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    json_string(json, "date", vm_date(profile).text);
    json_string(json, "command", command);
    json_known(json, "elapsed", profile->recording.duration);
    json_known(json, "rate", llround(overview_rate(writer->selection)));
    put_group(writer, VM_FACTS);
    yajl_gen_map_close(json);
}

static void put_tiers(const Writer *writer, const VmFunction *function) {
    json_open_array(writer->json, "tiers");
    ARRAY_EACH(tier, &function->tiers) {
        yajl_gen_map_open(writer->json);
        json_string(writer->json, "name", profile_string(writer->selection->profile, tier->name));
        put_cost(writer, &tier->self);
        yajl_gen_map_close(writer->json);
    }
    yajl_gen_array_close(writer->json);
}

static void put_ranges(const Writer *writer, const VmFunction *function) {
    yajl_gen json = writer->json;
    json_open_array(json, "ranges");
    ARRAY_EACH(range, &function->ranges) {
        yajl_gen_map_open(json);
        if (range->first) {
            json_integer(json, "first_offset", range->first - 1);
            json_integer(json, "last_offset", range->last - 1);
        }
        json_string(json, "file", profile_string(writer->selection->profile, range->file));
        json_known(json, "line", range->line);
        put_cost(writer, &range->self);
        put_percent(json, "function_percent", range->self.value, function->self.value);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_functions(const Writer *writer, const VmPart *part) {
    yajl_gen json = writer->json;
    int64_t cumulative = 0;
    json_open_array(json, "functions");
    for (size_t i = 0; i < view_limit(writer->options, part->functions.count); i++) {
        const VmFunction *function = &part->functions.items[i];
        cumulative += function->self.value;
        yajl_gen_map_open(json);
        json_function_fields(json, writer->selection, function->function);
        put_cost(writer, &function->self);
        put_percent(json, "part_percent", function->self.value, part->cost.value);
        put_percent(json, "cumulative_percent", cumulative, part->cost.value);
        json_layers(json, writer->selection, function->layers);
        if (function->tiers.count > 0) {
            put_tiers(writer, function);
        }
        if (writer->options->has_details && function->ranges.count > 0) {
            put_ranges(writer, function);
        }
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_part(const Writer *writer, VmPartKind kind) {
    const VmPart *part = &writer->report.parts[kind];
    json_open_map(writer->json, vm_part_titles[kind].key);
    put_cost(writer, &part->cost);
    if (vm_includes(kind)) {
        put_percent(writer->json, "vm_percent", part->cost.value, writer->report.in_vm.value);
    }
    json_layer_costs(writer->json, writer->selection, part->layers);
    put_functions(writer, part);
    yajl_gen_map_close(writer->json);
}

void vm_write_json(yajl_gen json, const Selection *selection, const ViewOptions *options) {
    Writer writer = {json, selection, options, vm_compute(selection, options->sort)};
    json_open_map(json, "vm");
    put_general(&writer);
    json_open_map(json, "in_vm");
    put_cost(&writer, &writer.report.in_vm);
    yajl_gen_map_close(json);
    json_open_map(json, "parts");
    for (VmPartKind kind = 0; kind < VM_PART_COUNT; kind++) {
        put_part(&writer, kind);
    }
    yajl_gen_map_close(json);
    for (VmGroup group = VM_FACTS + 1; group < VM_GROUP_COUNT; group++) {
        put_group(&writer, group);
    }
    yajl_gen_map_close(json);
    vm_free(&writer.report);
}
