#include "report/json.h"

#include <math.h>

#include "analysis/mine.h"
#include "base/memory.h"
#include "report/overview.h"

typedef struct Report {
    yajl_gen json;
    const Selection *selection;
    Lines lines; /* by function */
    Bytecodes bytecodes;
} Report;

void json_amount(yajl_gen json, const Selection *selection, const char *key, int64_t value) {
    json_number(json, key, "%s", number_exact(value, selection->unit).text);
}

void json_layers(yajl_gen json, const Selection *selection, const int64_t values[LAYER_COUNT]) {
    json_open_map(json, "layers");
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        if (values[layer]) {
            json_amount(json, selection, layer_name(layer), values[layer]);
        }
    }
    yajl_gen_map_close(json);
}

void json_layer_costs(yajl_gen json, const Selection *selection, const Cost costs[LAYER_COUNT]) {
    int64_t values[LAYER_COUNT];
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        values[layer] = costs[layer].value;
    }
    json_layers(json, selection, values);
}

_Static_assert(offsetof(LineCost, key.function) == 0 && offsetof(BytecodeCost, function) == 0,
               "compare_owners reads the first field");

static int compare_owners(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const FunctionId *)left, *(const FunctionId *)right);
}

static int compare_lines(const void *left, const void *right, void *context) {
    const int order = compare_owners(left, right, context);
    return order ? order
                 : COMPARE(((const LineCost *)left)->key.line, ((const LineCost *)right)->key.line);
}

static void put_lines(const Report *report, FunctionId function) {
    const Profile *profile = report->selection->profile;
    const size_t first =
        ARRAY_COUNT_UP_TO(&report->lines, &(FunctionId){function - 1}, compare_owners);
    const size_t end = ARRAY_COUNT_UP_TO(&report->lines, &function, compare_owners);
    if (first == end) {
        return;
    }
    json_open_array(report->json, "lines");
    for (const LineCost *line = &report->lines.items[first]; line < &report->lines.items[end];
         line++) {
        yajl_gen_map_open(report->json);
        if (line->key.file != profile->functions.items[function].file) {
            json_string(report->json, "file", profile_string(profile, line->key.file));
        }
        json_integer(report->json, "line", line->key.line);
        json_amount(report->json, report->selection, "self", line->self);
        json_amount(report->json, report->selection, "total", line->total);
        yajl_gen_map_close(report->json);
    }
    yajl_gen_array_close(report->json);
}

static void put_bytecodes(const Report *report, FunctionId function) {
    const size_t first =
        ARRAY_COUNT_UP_TO(&report->bytecodes, &(FunctionId){function - 1}, compare_owners);
    const size_t end = ARRAY_COUNT_UP_TO(&report->bytecodes, &function, compare_owners);
    if (first == end) {
        return;
    }
    json_open_array(report->json, "bytecodes");
    for (size_t i = first; i < end; i++) {
        yajl_gen_map_open(report->json);
        json_integer(report->json, "offset", report->bytecodes.items[i].offset);
        json_amount(report->json, report->selection, "self", report->bytecodes.items[i].self);
        yajl_gen_map_close(report->json);
    }
    yajl_gen_array_close(report->json);
}

void json_function_fields(yajl_gen json, const Selection *selection, FunctionId id) {
    const Profile *profile = selection->profile;
    const Function *function = &profile->functions.items[id];
    json_string(json, "name", profile_string(profile, function->name));
    json_string(json, "prefix", profile_string(profile, function->prefix));
    json_string(json, "label", selection_label(selection, id)->unique);
    json_string(json, "file", profile_string(profile, function->file));
    json_known(json, "line", function->line);
    json_string(json, "module",
                profile_string(profile, profile->modules.items[function->module].path));
    json_string(json, "package", packages_name_of(&selection->packages, id));
    json_string(json, "layer", layer_name(function->layer));
}

static void put_function(const Report *report, const FunctionCost *cost) {
    yajl_gen json = report->json;
    yajl_gen_map_open(json);
    json_function_fields(json, report->selection, cost->function);
    json_amount(json, report->selection, "self", cost->self.value);
    json_amount(json, report->selection, "total", cost->total.value);
    if (cost->count.calls > 0 || cost->count.volume > 0) {
        json_known(json, "calls", cost->count.calls);
        json_integer(json, "volume", cost->count.volume);
    }
    json_integer(json, "samples", cost->self.samples);
    json_amount(json, report->selection, "margin",
                llround(cost_margin(&cost->self, &report->selection->total) *
                        (double)report->selection->total.value));
    json_layers(json, report->selection, cost->layers);
    put_lines(report, cost->function);
    put_bytecodes(report, cost->function);
    yajl_gen_map_close(json);
}

static Lines lines_of_first(const Selection *selection, const Flat *flat) {
    Selection first = *selection;
    first.is_listed = memory_allocate(selection->profile->functions.count, sizeof(bool));
    ARRAY_EACH(row, flat)
        first.is_listed[row->function] = true;
    const Lines lines = lines_compute(&first, SORT_FILE);
    free(first.is_listed);
    return lines;
}

void json_functions(yajl_gen json, const Selection *selection, const ViewOptions *options) {
    Report report = {
        .json = json, .selection = selection, .bytecodes = bytecodes_compute(selection)};
    TopFunctions top = flat_compute_top(selection, options->sort, options->top);
    int64_t rest = top.self.value;
    report.lines = lines_of_first(selection, &top.functions);
    ARRAY_SORT(&report.lines, compare_lines, NULL);
    json_open_array(json, "functions");
    ARRAY_EACH(row, &top.functions) {
        put_function(&report, row);
        rest -= row->self.value;
    }
    yajl_gen_array_close(json);
    if (top.functions.count < top.count) {
        json_open_map(json, "rest");
        json_integer(json, "functions", (int64_t)(top.count - top.functions.count));
        json_amount(json, selection, "self", rest);
        yajl_gen_map_close(json);
    }
    ARRAY_FREE(&top.functions);
    ARRAY_FREE(&report.lines);
    ARRAY_FREE(&report.bytecodes);
}

/* A list, since a merged profile can have several values for one key. */
static void put_labels(yajl_gen json, const Profile *profile) {
    if (profile->recording.labels.count == 0) {
        return;
    }
    json_open_array(json, "labels");
    ARRAY_EACH(label, &profile->recording.labels)
        json_text(json, profile_string(profile, *label));
    yajl_gen_array_close(json);
}

static void put_accounts(yajl_gen json, const Profile *profile) {
    json_open_array(json, "accounts");
    ARRAY_EACH(balance, &profile->balances) {
        yajl_gen_map_open(json);
        json_string(json, "metric", profile_string(profile, balance->metric));
        json_integer(json, "measured", balance->measured);
        json_integer(json, "expected", balance->expected);
        json_string(json, "source", profile_string(profile, balance->source));
        json_boolean(json, "balanced", balance_holds(balance));
        json_integer(json, "noise", balance->noise);
        json_boolean(json, "is_lower_bound", balance->is_lower_bound);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_recording(yajl_gen json, const Selection *selection) {
    const Profile *profile = selection->profile;
    const Recording *recording = &profile->recording;
    json_open_map(json, "recording");
    json_open_array(json, "command");
    ARRAY_EACH(argument, &recording->command)
        json_text(json, profile_string(profile, *argument));
    yajl_gen_array_close(json);
    put_labels(json, profile);
    json_known(json, "start_time", recording->start_time);
    json_known(json, "duration", recording->duration);
    json_known(json, "cpu_time", recording->cpu_time);
    if (recording->exit_signal) {
        json_integer(json, "exit_signal", recording->exit_signal);
    } else if (!recording->is_unfinished) {
        json_integer(json, "exit_code", recording->exit_code);
    }
    json_string(json, "imported_from", profile_string(profile, recording->origin));
    json_string(json, "timer", profile_string(profile, recording->timer));
    json_known(json, "requested_rate", recording->requested_rate);
    json_known(json, "rate", llround(overview_rate(selection)));
    json_integer(json, "lost_samples", recording->lost_samples);
    json_integer(json, "lost_time", recording->lost_time);
    json_known(json, "recorder_time", recording->recorder_time);
    json_integer(json, "cut_samples", recording->cut_samples);
    json_integer(json, "broken_samples", recording->broken_samples);
    json_known(json, "counted_probe_picoseconds", recording->counted_probe_cost);
    json_known(json, "timed_probe_picoseconds", recording->timed_probe_cost);
    yajl_gen_map_close(json);
    put_accounts(json, profile);
    json_strings(json, "warnings", overview_warnings(selection));
}

static void put_row(yajl_gen json, const Table *table, const Cell *cells) {
    yajl_gen_map_open(json);
    for (size_t i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        if (!column->key || !cells[i].is_known) {
            continue;
        }
        json_text(json, column->key);
        if (column_is_text(column)) {
            json_text(json, cells[i].text);
        } else if (column->kind == COLUMN_FLAG) {
            yajl_gen_bool(json, cells[i].value != 0);
        } else {
            const Number number = cell_as_data(table, column, &cells[i]);
            yajl_gen_number(json, number.text, strlen(number.text));
        }
    }
    yajl_gen_map_close(json);
}

void json_table(yajl_gen json, const char *key, const Table *table) {
    json_open_array(json, key);
    for (size_t row = 0; row < table_row_count(table); row++) {
        put_row(json, table, table_row(table, row));
    }
    yajl_gen_array_close(json);
}

void json_your_code(yajl_gen json, const Selection *selection) {
    static const char *const bases[] = {
        [MINE_PROJECT] = "project", [MINE_STAND_IN] = "stand_in", [MINE_GIVEN] = "given"};
    OWNED_STRING description = packages_describe_mine(&selection->packages, selection->profile);
    Mine mine = mine_compute(selection, NULL);
    json_open_map(json, "your_code");
    json_string(json, "basis", bases[selection->packages.basis]);
    json_string(json, "description", description);
    json_amount(json, selection, "outside", mine.outside.own.value);
    yajl_gen_map_close(json);
    ARRAY_FREE(&mine.lines);
}

void json_metric(yajl_gen json, const Selection *selection) {
    json_open_map(json, "metric");
    json_string(json, "name", selection->metric);
    json_string(json, "unit", unit_decimals(selection->unit) ? "count" : selection->unit);
    yajl_gen_map_close(json);
}

yajl_gen json_begin_report(const Selection *selection, FILE *stream) {
    yajl_gen json = json_begin(stream, true);
    json_metric(json, selection);
    json_amount(json, selection, "total", selection->total.value);
    if (selection_is_estimate(selection)) {
        json_boolean(json, "stacks_are_estimated", true);
    }
    json_integer(json, "samples", selection->total.samples);
    json_layer_costs(json, selection, selection->layers);
    put_recording(json, selection);
    return json;
}
