/*
 * The JSON of Ruby's stackprof. "frames" is a call graph of samples. "raw", if the recording asked
 * for it, has the stacks: each is its depth, its frames from the outermost, and its samples.
 */
#include <inttypes.h>

#include "formats/import/id_map.h"
#include "formats/json/detect.h"
#include "formats/json/readers.h"
#include "formats/json/tape.h"

typedef struct Stackprof {
    Import *import;
    JsonTape tape;
    IdMap functions; /* by a frame's id */
    size_t dataset;
    ThreadId thread;
} Stackprof;

bool stackprof_recognize(const Bytes *contents) {
    return json_format(contents) == JSON_STACKPROF;
}

/* A method that is written in C has the file "<cfunc>". The collector's frames have none. */
static SeamLayer layer_of(Span name, Span file) {
    if (span_equals(name, "(garbage collection)") || span_equals(name, "(marking)") ||
        span_equals(name, "(sweeping)")) {
        return SEAM_LAYER_GC;
    }
    return span_is_empty(file) || span_equals(file, "<cfunc>") ? SEAM_LAYER_RUNTIME
                                                               : SEAM_LAYER_SCRIPT;
}

static bool add_function(Stackprof *reader, const Json *key, Error *error) {
    const JsonTape *tape = &reader->tape;
    const Span name = json_text_of(tape, key + 1, "name");
    const Span file = json_text_of(tape, key + 1, "file");
    Function function = {.name = import_string(reader->import, name),
                         .layer = layer_of(name, file)};
    int64_t id = 0;
    if (!json_decimal(tape, key, 0, &id)) {
        return JSON_FAIL(tape, key, error, "a frame's id is not a number");
    }
    /* Above the script's own <main> is Ruby's, which has the path as it was typed, and no code. */
    const bool is_top = span_equals(name, "<main>") && !span_starts_with(file, "/");
    if (function.layer == SEAM_LAYER_SCRIPT && !is_top) {
        function.file = import_string(reader->import, file);
        function.line = import_line(json_integer_or(tape, key + 1, "line", 0));
    }
    id_map_set(&reader->functions, id, import_function(reader->import, function));
    return true;
}

static bool find_function(const Stackprof *reader, const Json *id, FunctionId *function,
                          Error *error) {
    int64_t number = 0;
    return (json_decimal(&reader->tape, id, 0, &number) &&
            id_map_get(&reader->functions, number, function)) ||
           FAIL(error, "there is no frame \"%.*s\"", SPAN_EXCERPT(json_span(&reader->tape, id)));
}

static bool read_count(const Stackprof *reader, const Json *value, int64_t *count, Error *error) {
    return (json_decimal(&reader->tape, value, 0, count) && *count >= 0 && *count <= UINT32_MAX) ||
           FAIL(error, "expected a count below 2^32, not \"%.*s\"",
                SPAN_EXCERPT(json_span(&reader->tape, value)));
}

static Entry entry_of(const Stackprof *reader, StackId stack, int64_t samples) {
    return (Entry){
        .value = samples, .thread = reader->thread, .stack = stack, .samples = (uint32_t)samples};
}

static Location location_of(const Stackprof *reader, FunctionId function, const Json *line) {
    int64_t number = 0;
    const bool has_line = reader->import->profile->functions.items[function].file &&
                          json_decimal(&reader->tape, line, 0, &number);
    return import_location(reader->import, function, has_line ? import_line(number) : 0);
}

/* Leaves `*at` after the stack, or at the fault. "raw_lines" has the same layout as "raw". */
static bool read_stack(Stackprof *reader, const Json *raw, const Json *lines, int64_t *at,
                       Error *error) {
    int64_t depth = 0;
    int64_t samples = 0;
    StackId stack = 0;
    if (!read_count(reader, json_item(raw, *at), &depth, error)) {
        return false;
    }
    if (!json_item(raw, *at + depth + 1)) {
        return FAIL(error, "\"raw\" ends within a stack");
    }
    for (++*at; depth-- > 0; ++*at) {
        FunctionId function = 0;
        if (!find_function(reader, json_item(raw, *at), &function, error)) {
            return false;
        }
        const Location location = location_of(reader, function, json_item(lines, *at));
        if (!import_push(reader->import, &stack, &location, error)) {
            return false;
        }
    }
    stack = import_rooted(reader->import, stack);
    return read_count(reader, json_item(raw, (*at)++), &samples, error) &&
           import_entry(reader->import, reader->dataset, entry_of(reader, stack, samples), error);
}

static bool read_stacks(Stackprof *reader, const Json *raw, const Json *lines, Error *error) {
    for (int64_t at = 0; json_item(raw, at);) {
        if (!read_stack(reader, raw, lines, &at, error)) {
            return json_blame(&reader->tape, json_item(raw, at) ? json_item(raw, at) : raw, error);
        }
    }
    return true;
}

static bool add_self(Stackprof *reader, FunctionId function, const Json *line, int64_t samples,
                     Error *error) {
    const Location location = location_of(reader, function, line);
    return import_self_cost(reader->import, reader->dataset, &location,
                            entry_of(reader, 0, samples), error);
}

/* Each of "lines" is a pair: the line's total samples, and its own. */
static bool read_self_costs(Stackprof *reader, FunctionId function, const Json *frame,
                            Error *error) {
    const Json *lines = json_member(&reader->tape, frame, "lines");
    int64_t left = 0;
    if (!read_count(reader, json_member(&reader->tape, frame, "samples"), &left, error)) {
        return false;
    }
    JSON_EACH_KEY(line, lines) {
        int64_t own = 0;
        if (!read_count(reader, json_item(line + 1, 1), &own, error) ||
            !add_self(reader, function, line, own, error)) {
            return false;
        }
        left -= own;
    }
    return add_self(reader, function, NULL, left, error);
}

static bool read_graph_node(Stackprof *reader, const Json *key, Error *error) {
    const Json *callees = json_member(&reader->tape, key + 1, "edges");
    Total total = {.thread = reader->thread};
    if (!find_function(reader, key, &total.function, error) ||
        !read_self_costs(reader, total.function, key + 1, error) ||
        !read_count(reader, json_member(&reader->tape, key + 1, "total_samples"), &total.value,
                    error)) {
        return false;
    }
    ARRAY_PUSH(&reader->import->profile->datasets.items[reader->dataset].totals, total);
    JSON_EACH_KEY(callee, callees) {
        Edge edge = {.thread = reader->thread};
        if (!find_function(reader, callee, &edge.callee, error) ||
            !read_count(reader, callee + 1, &edge.value, error) ||
            !import_edge(reader->import, reader->dataset, total.function, edge, error)) {
            return false;
        }
    }
    return true;
}

/* stackprof counts the samples that had no Ruby frame, and those that it had no time to take. */
static bool account_for_rest(Stackprof *reader, Error *error) {
    const int noticeable_percent = 2;
    Import *import = reader->import;
    const Json *root = reader->tape.values.items;
    const int64_t missed = json_integer_or(&reader->tape, root, "missed_samples", 0);
    int64_t taken = 0;
    if (!read_count(reader, json_member(&reader->tape, root, "samples"), &taken, error)) {
        return json_blame(&reader->tape, root, error);
    }
    if (missed > 0 && missed >= taken * noticeable_percent / 100) {
        import_warn(import,
                    "stackprof missed %" PRId64 " samples, beside the %" PRId64
                    " that it took. Long calls of C may have too small a share.",
                    missed, taken);
    }
    const int64_t rest = taken - import->totals.items[reader->dataset];
    return rest <= 0 || import_entry(import, reader->dataset,
                                     entry_of(reader, import_rooted(import, 0), rest), error);
}

static bool read_file(Stackprof *reader, Error *error) {
    const JsonTape *tape = &reader->tape;
    const Json *root = tape->values.items;
    const Json *frames = json_member(tape, root, "frames");
    const Json *raw = json_member(tape, root, "raw");
    reader->thread = import_only_thread(reader->import);
    if (!import_dataset(reader->import, span_of("samples"), span_of("count"), &reader->dataset,
                        error)) {
        return false;
    }
    JSON_EACH_KEY(key, frames) {
        if (!add_function(reader, key, error)) {
            return false;
        }
    }
    if (json_is(raw, JSON_ARRAY)) {
        return read_stacks(reader, raw, json_member(tape, root, "raw_lines"), error) &&
               account_for_rest(reader, error);
    }
    JSON_EACH_KEY(key, frames) {
        if (!read_graph_node(reader, key, error)) {
            return json_blame(tape, key, error);
        }
    }
    return account_for_rest(reader, error);
}

bool stackprof_import(const Bytes *contents, Import *import, Error *error) {
    Stackprof reader = {.import = import};
    const bool is_read = json_parse(contents, &reader.tape, error) && read_file(&reader, error);
    json_free(&reader.tape);
    id_map_free(&reader.functions);
    return is_read;
}
