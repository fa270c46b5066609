#include "report/json.h"

#include <math.h>
#include <yajl/yajl_gen.h>

#include "analysis/lines.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/overview.h"

typedef struct Report {
    yajl_gen json;
    const Selection *selection;
    Lines lines; /* by function */
    Bytecodes bytecodes;
} Report;

static void print(void *stream, const char *text, size_t length) {
    fwrite(text, 1, length, stream);
}

static void put_text(yajl_gen json, const char *text) {
    OWNED_STRING repaired = text_repair(text);
    yajl_gen_string(json, (const unsigned char *)repaired, strlen(repaired));
}

static void put_integer(yajl_gen json, const char *key, int64_t value) {
    put_text(json, key);
    yajl_gen_integer(json, value);
}

/* Zero and the empty string are unknown, and so absent. */
static void put_known(yajl_gen json, const char *key, int64_t value) {
    if (value) {
        put_integer(json, key, value);
    }
}

static void put_string(yajl_gen json, const char *key, const char *text) {
    if (!text[0]) {
        return;
    }
    put_text(json, key);
    put_text(json, text);
}

static void open_map(yajl_gen json, const char *key) {
    put_text(json, key);
    yajl_gen_map_open(json);
}

static void open_array(yajl_gen json, const char *key) {
    put_text(json, key);
    yajl_gen_array_open(json);
}

static void put_layers(yajl_gen json, const int64_t values[LAYER_COUNT]) {
    open_map(json, "layers");
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        put_known(json, layer_name(layer), values[layer]);
    }
    yajl_gen_map_close(json);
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
    open_array(report->json, "lines");
    for (const LineCost *line = &report->lines.items[first]; line < &report->lines.items[end];
         line++) {
        yajl_gen_map_open(report->json);
        if (line->key.file != profile->functions.items[function].file) {
            put_string(report->json, "file", profile_string(profile, line->key.file));
        }
        put_integer(report->json, "line", line->key.line);
        put_integer(report->json, "self", line->self);
        put_integer(report->json, "total", line->total);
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
    open_array(report->json, "bytecodes");
    for (size_t i = first; i < end; i++) {
        yajl_gen_map_open(report->json);
        put_integer(report->json, "offset", report->bytecodes.items[i].offset);
        put_integer(report->json, "self", report->bytecodes.items[i].self);
        yajl_gen_map_close(report->json);
    }
    yajl_gen_array_close(report->json);
}

static void put_function(const Report *report, const FunctionCost *cost) {
    const Profile *profile = report->selection->profile;
    const Function *function = &profile->functions.items[cost->function];
    yajl_gen json = report->json;
    yajl_gen_map_open(json);
    put_string(json, "name", profile_string(profile, function->name));
    put_string(json, "prefix", profile_string(profile, function->prefix));
    put_string(json, "label", selection_label(report->selection, cost->function)->unique);
    put_string(json, "file", profile_string(profile, function->file));
    put_known(json, "line", function->line);
    put_string(json, "module",
               profile_string(profile, profile->modules.items[function->module].path));
    put_string(json, "layer", layer_name(function->layer));
    put_integer(json, "self", cost->self.value);
    put_integer(json, "total", cost->total.value);
    if (cost->count.calls > 0 || cost->count.volume > 0) {
        put_known(json, "calls", cost->count.calls);
        put_integer(json, "volume", cost->count.volume);
    }
    put_integer(json, "samples", cost->self.samples);
    put_integer(json, "margin",
                llround(cost_margin(&cost->self, &report->selection->total) *
                        (double)report->selection->total.value));
    put_layers(json, cost->layers);
    put_lines(report, cost->function);
    put_bytecodes(report, cost->function);
    yajl_gen_map_close(json);
}

static void put_functions(yajl_gen json, const Selection *selection, const ViewOptions *options) {
    Report report = {.json = json,
                     .selection = selection,
                     .lines = lines_compute(selection, SORT_FILE),
                     .bytecodes = bytecodes_compute(selection)};
    Flat flat = flat_compute(selection, options->sort);
    const size_t shown = view_limit(options, flat.count);
    int64_t rest = 0;
    ARRAY_SORT(&report.lines, compare_lines, NULL);
    open_array(json, "functions");
    for (size_t i = 0; i < flat.count; i++) {
        if (i < shown) {
            put_function(&report, &flat.items[i]);
        } else {
            rest += flat.items[i].self.value;
        }
    }
    yajl_gen_array_close(json);
    if (shown < flat.count) {
        open_map(json, "rest");
        put_integer(json, "functions", (int64_t)(flat.count - shown));
        put_integer(json, "self", rest);
        yajl_gen_map_close(json);
    }
    ARRAY_FREE(&flat);
    ARRAY_FREE(&report.lines);
    ARRAY_FREE(&report.bytecodes);
}

static void put_recording(yajl_gen json, const Selection *selection) {
    const Profile *profile = selection->profile;
    const Recording *recording = &profile->recording;
    open_map(json, "recording");
    open_array(json, "command");
    ARRAY_EACH(argument, &recording->command)
        put_text(json, profile_string(profile, *argument));
    yajl_gen_array_close(json);
    put_known(json, "start_time", recording->start_time);
    put_known(json, "duration", recording->duration);
    put_known(json, "cpu_time", recording->cpu_time);
    if (recording->exit_signal) {
        put_integer(json, "exit_signal", recording->exit_signal);
    } else if (!recording->is_unfinished) {
        put_integer(json, "exit_code", recording->exit_code);
    }
    put_string(json, "timer", profile_string(profile, recording->timer));
    put_known(json, "requested_rate", recording->requested_rate);
    put_known(json, "rate", llround(overview_rate(selection)));
    put_integer(json, "lost_samples", recording->lost_samples);
    put_integer(json, "lost_time", recording->lost_time);
    put_integer(json, "cut_samples", recording->cut_samples);
    put_integer(json, "broken_samples", recording->broken_samples);
    put_known(json, "counted_probe_picoseconds", recording->counted_probe_cost);
    put_known(json, "timed_probe_picoseconds", recording->timed_probe_cost);
    yajl_gen_map_close(json);

    Strings warnings = overview_warnings(selection);
    open_array(json, "warnings");
    ARRAY_EACH(warning, &warnings)
        put_text(json, *warning);
    yajl_gen_array_close(json);
    strings_free(&warnings);
}

static void put_row(yajl_gen json, const Table *table, const Cell *cells) {
    yajl_gen_map_open(json);
    for (size_t i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        if (!column->key || !cells[i].is_known) {
            continue;
        }
        put_text(json, column->key);
        if (column_is_text(column)) {
            put_text(json, cells[i].text);
        } else {
            const Number number = cell_as_data(column, &cells[i]);
            yajl_gen_number(json, number.text, strlen(number.text));
        }
    }
    yajl_gen_map_close(json);
}

void json_write_report(const Selection *selection, const ViewOptions *options,
                       const char *table_name, const Table *table, FILE *stream) {
    int64_t layers[LAYER_COUNT];
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        layers[layer] = selection->layers[layer].value;
    }
    yajl_gen json = memory_checked(yajl_gen_alloc(NULL));
    yajl_gen_config(json, yajl_gen_print_callback, print, stream);
    yajl_gen_config(json, yajl_gen_beautify, 1);
    yajl_gen_config(json, yajl_gen_indent_string, "  ");

    yajl_gen_map_open(json);
    open_map(json, "metric");
    put_string(json, "name", selection->metric);
    put_string(json, "unit", selection->unit);
    yajl_gen_map_close(json);
    put_integer(json, "total", selection->total.value);
    put_integer(json, "samples", selection->total.samples);
    put_layers(json, layers);
    put_recording(json, selection);
    put_functions(json, selection, options);
    if (table) {
        open_array(json, table_name);
        for (size_t row = 0; row < table_row_count(table); row++) {
            put_row(json, table, table_row(table, row));
        }
        yajl_gen_array_close(json);
    }
    yajl_gen_map_close(json);
    yajl_gen_free(json);
}
