/*
 * Threads of samples, over tables of stacks and frames. The processed format has kept these in each
 * thread, and later under "shared". Gecko's format nests a whole profile for each child process.
 */
#include <inttypes.h>

#include "formats/firefox/frames.h"
#include "formats/firefox/readers.h"
#include "formats/json/detect.h"

/* A later version may give a column another meaning. */
enum { NEWEST_PROCESSED = 70, NEWEST_GECKO = 36 };

enum { MILLISECOND_DECIMALS = 6 };

typedef struct Firefox {
    Import *import;
    JsonTape tape;
    FirefoxFrames frames;
    ARRAY(StackId) stacks; /* by their index in the file */
    int64_t cpu_scale;     /* the nanoseconds in a unit of "threadCPUDelta", or zero */
    int64_t process_start; /* since that of the first process */
    int64_t end;
} Firefox;

bool firefox_recognize(const Bytes *contents) {
    return json_format(contents) == JSON_FIREFOX;
}

static bool add_stack(Firefox *reader, int64_t parent, uint64_t frame, Error *error) {
    if (parent < -1 || parent >= (int64_t)reader->stacks.count) {
        return FAIL(error, "a stack's prefix does not come before it");
    }
    if (frame >= reader->frames.rows.count) {
        return FAIL(error, "a stack has no frame");
    }
    StackId stack = parent >= 0 ? reader->stacks.items[parent] : 0;
    FirefoxFrame row = reader->frames.rows.items[frame];
    const uint32_t outer = profile_leaf(reader->import->profile, stack)->layer;
    if (!row.has_category && (outer == SEAM_LAYER_WAIT || outer == SEAM_LAYER_GC)) {
        row.location.layer = outer;
    }
    row.location.is_inlined &= stack != 0;
    const bool is_pushed = import_push(reader->import, &stack, &row.location, error);
    ARRAY_PUSH(&reader->stacks, stack);
    return is_pushed;
}

static bool read_stacks(Firefox *reader, const Json *owner, const Json *shared, Error *error) {
    const JsonTape *tape = &reader->tape;
    FirefoxTable table = firefox_table(tape, json_member(tape, owner, "stackTable"), "frame");
    const FirefoxColumn frames = firefox_column(&table, "frame");
    const FirefoxColumn prefixes = firefox_column(&table, "prefix");
    const FirefoxColumn distances = firefox_column(&table, "prefixOffset");
    if (!firefox_read_frames(&reader->frames, owner, shared, error)) {
        return false;
    }
    for (reader->stacks.count = 0; table.row; firefox_table_next(&table)) {
        const int64_t distance = firefox_integer(&table, distances);
        const int64_t parent =
            distance > 0 ? table.index - distance : firefox_integer(&table, prefixes);
        if (!add_stack(reader, parent, firefox_integer(&table, frames), error)) {
            return json_blame(tape, table.row, error);
        }
    }
    return true;
}

/* One thread's samples. */
typedef struct Samples {
    FirefoxTable table;
    FirefoxColumn stacks;
    FirefoxColumn times;
    FirefoxColumn time_steps;
    FirefoxColumn weights;
    FirefoxColumn cpu_times;
    size_t dataset;
    int weight_decimals;
    bool are_counted;
    ThreadId thread;
    int64_t time;
} Samples;

static bool choose_dataset(Firefox *reader, Samples *samples, Error *error) {
    const Span type = json_text_of(&reader->tape, samples->table.source, "weightType");
    const bool is_time = span_equals(type, "tracing-ms");
    samples->are_counted = span_is_empty(type) || span_equals(type, "samples");
    samples->weight_decimals = is_time ? MILLISECOND_DECIMALS : 0;
    if (!is_time && !samples->are_counted && !span_equals(type, "bytes")) {
        return FAIL(error, "its samples have the unknown weight \"%.*s\"", SPAN_EXCERPT(type));
    }
    const char *metric = is_time ? "duration" : samples->are_counted ? "samples" : "bytes";
    const char *unit = is_time ? "nanoseconds" : samples->are_counted ? "count" : "bytes";
    return import_dataset(reader->import, span_of(metric), span_of(unit), &samples->dataset, error);
}

static bool read_time(Firefox *reader, Samples *samples, int64_t *time, Error *error) {
    const Json *step = firefox_cell(&samples->table, samples->time_steps);
    int64_t value = 0;
    json_decimal(&reader->tape, step ? step : firefox_cell(&samples->table, samples->times),
                 MILLISECOND_DECIMALS, &value);
    if (__builtin_add_overflow(step ? samples->time : 0, value, &samples->time) ||
        __builtin_add_overflow(reader->process_start, samples->time, time)) {
        return FAIL(error, "a sample has no valid time");
    }
    reader->end = MAX(reader->end, *time);
    return true;
}

static bool read_weight(const Firefox *reader, const Samples *samples, Entry *entry, Error *error) {
    const Json *weight = firefox_cell(&samples->table, samples->weights);
    const Span text = json_span(&reader->tape, weight);
    entry->value = 1;
    if (weight && (!json_decimal(&reader->tape, weight, samples->weight_decimals, &entry->value) ||
                   (samples->are_counted && import_decimals(text) > 0))) {
        return FAIL(error, "a sample has the weight \"%.*s\"", SPAN_EXCERPT(text));
    }
    entry->samples =
        samples->are_counted && entry->value <= UINT32_MAX ? (uint32_t)entry->value : 0;
    return true;
}

/* The CPU time that the thread has used since its sample before. */
static bool add_cpu_time(Firefox *reader, const Samples *samples, Entry entry, Error *error) {
    size_t dataset = 0;
    entry.value = firefox_integer(&samples->table, samples->cpu_times);
    entry.samples = entry.samples > 0;
    return entry.value <= 0 || !reader->cpu_scale ||
           (import_dataset(reader->import, span_of("cpu"), span_of("nanoseconds"), &dataset,
                           error) &&
            import_scale(&entry.value, reader->cpu_scale, error) &&
            import_entry(reader->import, dataset, entry, error));
}

static bool read_sample(Firefox *reader, Samples *samples, Error *error) {
    const int64_t stack = firefox_integer(&samples->table, samples->stacks);
    if (stack >= (int64_t)reader->stacks.count) {
        return FAIL(error, "there is no stack %" PRId64, stack);
    }
    Entry entry = {.thread = samples->thread,
                   .stack =
                       import_rooted(reader->import, stack < 0 ? 0 : reader->stacks.items[stack])};
    return read_time(reader, samples, &entry.time, error) &&
           read_weight(reader, samples, &entry, error) &&
           import_entry(reader->import, samples->dataset, entry, error) &&
           add_cpu_time(reader, samples, entry, error);
}

/* samply writes "12.1" for the second use of the id 12. */
static uint32_t id_of(const JsonTape *tape, const Json *thread, const char *key) {
    Span text = json_text_of(tape, thread, key);
    uint64_t id = 0;
    return span_take_unsigned(&text, &id) && id <= UINT32_MAX ? (uint32_t)id : 0;
}

static bool read_samples(Firefox *reader, const Json *thread, Error *error) {
    const JsonTape *tape = &reader->tape;
    const FirefoxTable table = firefox_table(tape, json_member(tape, thread, "samples"), "stack");
    Samples samples = {table,
                       .stacks = firefox_column(&table, "stack"),
                       .times = firefox_column(&table, "time"),
                       .time_steps = firefox_column(&table, "timeDeltas"),
                       .weights = firefox_column(&table, "weight"),
                       .cpu_times = firefox_column(&table, "threadCPUDelta")};
    if (!json_is(table.rows, JSON_ARRAY)) {
        return JSON_FAIL(tape, thread, error, "a thread has no table of samples");
    }
    if (!table.row) {
        return true;
    }
    samples.thread =
        import_thread(reader->import, id_of(tape, thread, "pid"), id_of(tape, thread, "tid"),
                      import_string(reader->import, json_text_of(tape, thread, "name")));
    if (!choose_dataset(reader, &samples, error)) {
        return json_blame(tape, table.source, error);
    }
    for (; samples.table.row; firefox_table_next(&samples.table)) {
        if (!read_sample(reader, &samples, error)) {
            return json_blame(tape, samples.table.row, error);
        }
    }
    return true;
}

static bool read_meta(Firefox *reader, const Json *meta, Error *error) {
    const JsonTape *tape = &reader->tape;
    const int64_t processed = json_integer_or(tape, meta, "preprocessedProfileVersion", 0);
    const int64_t version = processed ? processed : json_integer_or(tape, meta, "version", 0);
    const int newest = processed ? NEWEST_PROCESSED : NEWEST_GECKO;
    if (version > newest) {
        return FAIL(error, "has version %" PRId64 " of the %s format, and Seam knows them up to %d",
                    version, processed ? "processed" : "Gecko", newest);
    }
    const Unit unit =
        import_unit(json_text_of(tape, json_member(tape, meta, "sampleUnits"), "threadCPUDelta"));
    reader->cpu_scale = span_equals(unit.name, "nanoseconds") ? unit.scale : 0;
    firefox_read_categories(&reader->frames, json_member(tape, meta, "categories"));
    return true;
}

static bool read_process(Firefox *reader, const Json *process, Error *error) {
    const JsonTape *tape = &reader->tape;
    const Json *shared = json_member(tape, process, "shared");
    const Json *threads = json_member(tape, process, "threads");
    const bool shares_stacks = json_member(tape, shared, "stackTable") != NULL;
    firefox_read_libraries(&reader->frames, json_member(tape, process, "libs"));
    if (!read_meta(reader, json_member(tape, process, "meta"), error) ||
        (shares_stacks && !read_stacks(reader, shared, shared, error))) {
        return false;
    }
    JSON_EACH(thread, threads) {
        const Json *libraries = json_member(tape, thread, "libs");
        if (libraries) {
            firefox_read_libraries(&reader->frames, libraries);
        }
        if ((!shares_stacks && !read_stacks(reader, thread, shared, error)) ||
            !read_samples(reader, thread, error)) {
            return false;
        }
    }
    return true;
}

/* Since 1970. */
static int64_t start_of(const JsonTape *tape, const Json *process) {
    int64_t start = 0;
    const Json *time = json_member(tape, json_member(tape, process, "meta"), "startTime");
    return json_decimal(tape, time, MILLISECOND_DECIMALS, &start) && start > 0 ? start : 0;
}

/* Firefox's older developer tools put the profile under "profile". */
static bool read_processes(Firefox *reader, Error *error) {
    const JsonTape *tape = &reader->tape;
    const Json *inner = json_member(tape, tape->values.items, "profile");
    const Json *first = inner ? inner : tape->values.items;
    const int64_t start = start_of(tape, first);
    ARRAY(const Json *) processes = {0};
    bool is_read = true;
    ARRAY_PUSH(&processes, first);
    for (size_t i = 0; is_read && i < processes.count; i++) {
        const Json *children = json_member(tape, processes.items[i], "processes");
        reader->process_start = start_of(tape, processes.items[i]) - start;
        is_read = read_process(reader, processes.items[i], error);
        JSON_EACH(child, children)
            ARRAY_PUSH(&processes, child);
    }
    ARRAY_FREE(&processes);
    return is_read;
}

/* The profiler may have started long after the program. */
static bool order_timeline(const Firefox *reader, Error *error) {
    Profile *profile = reader->import->profile;
    int64_t start = reader->end;
    if (profile->datasets.count == 0) {
        return FAIL(error, "has no samples");
    }
    ARRAY_EACH(entry, &profile->datasets.items[0].entries)
        start = MIN(start, entry->time);
    start = MAX(start, 0);
    import_order_timeline(reader->import, start);
    profile->recording.duration = reader->end - start;
    return true;
}

bool firefox_import(const Bytes *contents, Import *import, Error *error) {
    Firefox reader = {.import = import, .frames = {.import = import, .tape = &reader.tape}};
    const bool is_read = json_parse(contents, &reader.tape, error) &&
                         read_processes(&reader, error) && order_timeline(&reader, error);
    json_free(&reader.tape);
    firefox_frames_free(&reader.frames);
    ARRAY_FREE(&reader.stacks);
    return is_read;
}
