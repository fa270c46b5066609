/* speedscope's own format: shared frames, and for each thread its samples or its events. */
#include "formats/json/detect.h"
#include "formats/json/readers.h"
#include "formats/json/tape.h"

typedef struct Speedscope {
    Import *import;
    JsonTape tape;
    ARRAY(LocationId) frames;
    int count_decimals; /* of all the values that have no unit */
    int64_t start;      /* of the earliest profile that is in time */
    int64_t end;
    /* The profile that is being read. */
    const Json *source;
    size_t dataset;
    int decimals; /* that make its values integers of the dataset's unit */
    bool is_time;
    bool is_count;
    bool has_equal_weights;
    Entry entry; /* its time is the position so far */
} Speedscope;

bool speedscope_recognize(const Bytes *contents) {
    return json_format(contents) == JSON_SPEEDSCOPE;
}

static void add_frame(Speedscope *reader, const Json *frame) {
    Import *import = reader->import;
    const Span file = json_text_of(&reader->tape, frame, "file");
    const int64_t line = json_integer_or(&reader->tape, frame, "line", 0);
    /* Some writers give each line a frame, so the line does not tell functions apart. */
    const FunctionId function = import_function(
        import,
        (Function){.name = import_string(import, json_text_of(&reader->tape, frame, "name")),
                   .file = import_string(import, file),
                   .layer = import_layer_of_file(file)});
    const Location location = import_location(import, function, import_line(line));
    uint32_t *first_line = &import->profile->functions.items[function].line;
    *first_line = *first_line && *first_line < location.line ? *first_line : location.line;
    ARRAY_PUSH(&reader->frames, builder_location(&import->builder, &location));
}

static bool find_frame(const Speedscope *reader, const Json *index, const Json *holder,
                       LocationId *frame, Error *error) {
    int64_t number = 0;
    if (!json_decimal(&reader->tape, index, 0, &number) ||
        (uint64_t)number >= reader->frames.count) {
        return JSON_FAIL(&reader->tape, index ? index : holder, error, "there is no frame \"%.*s\"",
                         SPAN_EXCERPT(json_span(&reader->tape, index)));
    }
    *frame = reader->frames.items[number];
    return true;
}

static bool push_frame(Speedscope *reader, LocationId frame, const Json *source, Error *error) {
    return import_push_id(reader->import, &reader->entry.stack, frame, error) ||
           json_blame(&reader->tape, source, error);
}

static bool add_entry(Speedscope *reader, Entry entry, const Json *source, Error *error) {
    entry.time = reader->is_time ? entry.time : 0;
    return import_entry(reader->import, reader->dataset, entry, error) ||
           json_blame(&reader->tape, source, error);
}

/* Writers may join samples, so each is known to be one only if all weigh the same. */
static bool are_equal(const Speedscope *reader, const Json *weights) {
    const Span first = json_span(&reader->tape, json_first(weights, JSON_ARRAY));
    JSON_EACH(weight, weights) {
        if (!span_same(json_span(&reader->tape, weight), first)) {
            return false;
        }
    }
    return true;
}

static bool read_sample(Speedscope *reader, const Json *sample, const Json *weight, Error *error) {
    Entry *entry = &reader->entry;
    LocationId frame = 0;
    if (!json_decimal(&reader->tape, weight, reader->decimals, &entry->value) ||
        __builtin_add_overflow(entry->time, entry->value, &entry->time)) {
        return JSON_FAIL(&reader->tape, weight ? weight : sample, error,
                         "a sample has no valid weight");
    }
    entry->stack = 0;
    JSON_EACH(index, sample) {
        if (!find_frame(reader, index, sample, &frame, error) ||
            !push_frame(reader, frame, index, error)) {
            return false;
        }
    }
    entry->stack = import_rooted(reader->import, entry->stack);
    const bool counts_samples = reader->is_count && !reader->decimals && entry->value <= UINT32_MAX;
    entry->samples = counts_samples ? (uint32_t)entry->value : reader->has_equal_weights;
    reader->end = reader->is_time && entry->time > reader->end ? entry->time : reader->end;
    Entry added = *entry;
    added.time -= added.samples ? 0 : added.value; /* a span has the time of its start */
    return add_entry(reader, added, weight, error);
}

static bool read_samples(Speedscope *reader, const Json *samples, Error *error) {
    const Json *weights = json_member(&reader->tape, reader->source, "weights");
    const Json *weight = json_first(weights, JSON_ARRAY);
    reader->has_equal_weights = are_equal(reader, weights);
    JSON_EACH(sample, samples) {
        if (!read_sample(reader, sample, weight, error)) {
            return false;
        }
        weight = json_next(weights, weight);
    }
    return !weight || JSON_FAIL(&reader->tape, weight, error, "a weight has no sample");
}

static bool read_event(Speedscope *reader, const Json *event, Error *error) {
    const JsonTape *tape = &reader->tape;
    const Span type = json_text_of(&reader->tape, event, "type");
    Entry *entry = &reader->entry;
    int64_t time = 0;
    LocationId frame = 0;
    if (!json_decimal(tape, json_member(tape, event, "at"), reader->decimals, &time) || time < 0 ||
        (entry->stack && time < entry->time)) {
        return JSON_FAIL(tape, event, error, "an event has no time, or is out of order");
    }
    entry->value = entry->stack ? time - entry->time : 0;
    if (!find_frame(reader, json_member(tape, event, "frame"), event, &frame, error) ||
        !add_entry(reader, *entry, event, error)) {
        return false;
    }
    entry->time = time;
    reader->end = reader->is_time && time > reader->end ? time : reader->end;
    if (span_equals(type, "O")) {
        return push_frame(reader, frame, event, error);
    }
    const Stack *open = &reader->import->profile->stacks.items[entry->stack];
    entry->stack = open->parent;
    return (span_equals(type, "C") && open->location == frame) ||
           JSON_FAIL(tape, event, error, "an event must open a frame, or close the innermost");
}

static bool read_events(Speedscope *reader, const Json *events, Error *error) {
    JSON_EACH(event, events) {
        if (!read_event(reader, event, error)) {
            return false;
        }
    }
    return !reader->entry.stack ||
           JSON_FAIL(&reader->tape, events, error, "these events leave a frame open");
}

static bool choose_dataset(Speedscope *reader, Error *error) {
    Unit unit = import_unit(json_text_of(&reader->tape, reader->source, "unit"));
    reader->is_time = span_equals(unit.name, "nanoseconds");
    reader->is_count = span_equals(unit.name, "count");
    const Span metric = reader->is_time ? span_of("duration") : unit.name;
    for (reader->decimals = 0; unit.scale % 10 == 0; unit.scale /= 10) {
        reader->decimals++;
    }
    if (unit.scale != 1) {
        return FAIL(error, "its unit is not one of speedscope's");
    }
    if (reader->is_count) {
        reader->decimals = reader->count_decimals;
        unit.name = span_of(unit_with_decimals(reader->decimals));
    }
    return import_dataset(reader->import, metric, unit.name, &reader->dataset, error);
}

static bool read_profile(Speedscope *reader, const Json *source, Error *error) {
    const JsonTape *tape = &reader->tape;
    const Json *samples = json_member(tape, source, "samples");
    const Json *events = json_member(tape, source, "events");
    const StringId name =
        import_string(reader->import, json_text_of(&reader->tape, source, "name"));
    reader->source = source;
    reader->entry = (Entry){.thread = name ? import_thread(reader->import, 0, 0, name)
                                           : import_only_thread(reader->import)};
    if (!choose_dataset(reader, error)) {
        return json_blame(tape, source, error);
    }
    json_decimal(tape, json_member(tape, source, "startValue"), reader->decimals,
                 &reader->entry.time);
    reader->entry.time = MAX(reader->entry.time, 0);
    if (reader->is_time && reader->entry.time < reader->start) {
        reader->start = reader->entry.time;
    }
    return json_is(samples, JSON_ARRAY) ? read_samples(reader, samples, error)
           : json_is(events, JSON_ARRAY)
               ? read_events(reader, events, error)
               : JSON_FAIL(tape, source, error, "a profile has neither samples nor events");
}

static void need_decimals(Speedscope *reader, const Json *value) {
    const int needed = import_decimals(json_span(&reader->tape, value));
    reader->count_decimals = MAX(reader->count_decimals, needed);
}

static void find_count_decimals(Speedscope *reader, const Json *profile) {
    const Json *weights = json_member(&reader->tape, profile, "weights");
    const Json *events = json_member(&reader->tape, profile, "events");
    if (span_equals(import_unit(json_text_of(&reader->tape, profile, "unit")).name, "count")) {
        JSON_EACH(weight, weights)
            need_decimals(reader, weight);
        JSON_EACH(event, events)
            need_decimals(reader, json_member(&reader->tape, event, "at"));
    }
}

static bool read_file(Speedscope *reader, Error *error) {
    const JsonTape *tape = &reader->tape;
    const Json *root = tape->values.items;
    const Json *frames = json_member(tape, json_member(tape, root, "shared"), "frames");
    const Json *profiles = json_member(tape, root, "profiles");
    if (!json_first(profiles, JSON_ARRAY)) {
        return JSON_FAIL(tape, profiles, error, "it has no profile");
    }
    JSON_EACH(frame, frames)
        add_frame(reader, frame);
    JSON_EACH(profile, profiles)
        find_count_decimals(reader, profile);
    JSON_EACH(profile, profiles) {
        if (!read_profile(reader, profile, error)) {
            return false;
        }
    }
    import_order_timeline(reader->import, reader->start);
    reader->import->profile->recording.duration =
        reader->end > reader->start ? reader->end - reader->start : 0;
    return true;
}

bool speedscope_import(const Bytes *contents, Import *import, Error *error) {
    Speedscope reader = {.import = import, .start = INT64_MAX};
    const bool is_read = json_parse(contents, &reader.tape, error) && read_file(&reader, error);
    json_free(&reader.tape);
    ARRAY_FREE(&reader.frames);
    return is_read;
}
