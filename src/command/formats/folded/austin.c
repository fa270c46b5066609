/*
 * Austin's text, from version 3 on: "# key: value" lines, and folded stacks that are one sample
 * each, as in "P7;T0:7;app.py:main:9;app.py:slow:3 10000". The mode says what the number is.
 */
#include "base/clock.h"
#include "formats/folded/readers.h"
#include "formats/import/line_reader.h"

typedef enum Mode { MODE_UNKNOWN, MODE_WALL, MODE_CPU, MODE_MEMORY, MODE_FULL, MODE_COUNT } Mode;

typedef struct Austin {
    Import *import;
    Mode mode;
    int64_t interval;
    Interner frames;         /* from a frame's text to its LocationId */
    Interner written_frames; /* the same for the metric "count" */
    Interner seen;           /* pairs of a thread and a stack */
    int64_t sample_count;
} Austin;

typedef struct Values {
    int64_t written; /* the first, as it stands */
    int64_t time;
    int64_t is_idle;
    int64_t memory; /* by how much the resident size has changed */
} Values;

bool austin_recognize(const Bytes *contents) {
    LineReader lines = line_reader_peek(contents);
    for (int titles = 0; titles <= MAX_TITLE_LINES && line_reader_next(&lines);) {
        const Span line = span_trim(lines.line);
        if (span_starts_with(line, "# austin:")) {
            return true;
        }
        titles += !span_is_empty(line) && !span_starts_with(line, "#");
    }
    return false;
}

static bool take_microseconds(Span *text, int64_t *time) {
    return span_take_decimal(text, 3, time) && *time >= 0;
}

static bool read_metadata(Austin *reader, Span line, Error *error) {
    static const char *const modes[MODE_COUNT] = {"", "wall", "cpu", "memory", "full"};
    const Span key = span_trim(span_take_until(&line, ':'));
    Span value = span_trim(line);
    int64_t time = 0;
    if (span_equals(key, "interval") && take_microseconds(&value, &time)) {
        reader->interval = time;
    } else if (span_equals(key, "duration") && take_microseconds(&value, &time)) {
        int64_t *duration = &reader->import->profile->recording.duration;
        *duration += time <= INT64_MAX - *duration ? time : 0;
    } else if (span_equals(key, "mode")) {
        for (reader->mode = MODE_WALL; reader->mode < MODE_COUNT; reader->mode++) {
            if (span_equals(value, modes[reader->mode])) {
                return true;
            }
        }
        return FAIL(error, "the mode \"%.*s\" is not wall, cpu, memory or full",
                    SPAN_EXCERPT(value));
    }
    return true;
}

static bool take_integer(Span *text, int64_t *number) {
    Span field = span_take_until(text, ',');
    return span_take_decimal(&field, 0, number) && span_is_empty(field) && *number > INT64_MIN;
}

static bool parse_values(Mode mode, Span text, Values *values, Error *error) {
    if (!take_integer(&text, &values->written) ||
        (mode == MODE_FULL &&
         !(take_integer(&text, &values->is_idle) && take_integer(&text, &values->memory))) ||
        !span_is_empty(text)) {
        return FAIL(error, "a stack must be followed by a space and %s",
                    mode == MODE_FULL ? "TIME,IDLE,MEMORY" : "a whole number");
    }
    *(mode == MODE_MEMORY ? &values->memory : &values->time) = values->written;
    return import_scale(&values->time, MICROSECOND, error);
}

/* "PID;TTID", where the thread may be INTERPRETER:TID, and is hexadecimal on Windows. */
static bool take_thread(Import *import, Span *stack, ThreadId *thread) {
    uint64_t pid = 0;
    uint64_t tid = 0;
    if (!span_take(stack, "P") || !span_take_unsigned(stack, &pid) || !span_take(stack, ";") ||
        !span_starts_with(*stack, "T")) {
        return false;
    }
    const Span name = span_take_until(stack, ';');
    const char *colon = memchr(name.start, ':', span_size(name));
    const Span number = {(colon ? colon : name.start) + 1, name.end};
    Span rest = number;
    if (!span_take_unsigned(&rest, &tid) || !span_is_empty(rest)) {
        span_take_hexadecimal(&(Span){number.start, number.end}, &tid);
    }
    *thread = import_thread(import, (uint32_t)pid, (uint32_t)tid, import_string(import, name));
    return true;
}

static bool parse_line_number(Span text, uint32_t *line) {
    int64_t number = 0;
    const bool is_number = span_take_decimal(&text, 0, &number) && span_is_empty(text);
    *line = is_number ? import_line(number) : 0;
    return is_number;
}

/* A path may have a colon in it, and so may a C++ name, whose colons come in pairs. */
static Span take_file(Span *frame) {
    for (const char *at = frame->end; at-- > frame->start;) {
        if (*at == ':' && at > frame->start && at[-1] == ':') {
            at--;
        } else if (*at == ':') {
            const Span file = {frame->start, at};
            frame->start = at + 1;
            return file;
        }
    }
    return (Span){frame->start, frame->start};
}

static SeamLayer layer_of(Span file) {
    const bool is_native =
        span_starts_with(file, "native@") || span_ends_with(file, ".so") || span_find(file, ".so.");
    return span_equals(file, "kernel") ? SEAM_LAYER_KERNEL
           : is_native                 ? SEAM_LAYER_NATIVE
                                       : SEAM_LAYER_SCRIPT;
}

/* "FILE:FUNCTION:LINE", or without the line, or one of Austin's marks. */
static Location parse_frame(Import *import, Span frame) {
    Function function = {.layer = SEAM_LAYER_SCRIPT};
    uint32_t line = 0;
    if (span_equals(frame, ":GC:")) {
        function.layer = SEAM_LAYER_GC;
        frame = span_of("(gc)");
    } else if (span_equals(frame, ":INVALID:")) {
        frame = span_of("(unreadable frame)");
    } else {
        const char *colon = memrchr(frame.start, ':', span_size(frame));
        frame.end =
            colon && parse_line_number((Span){colon + 1, frame.end}, &line) ? colon : frame.end;
        const Span file = take_file(&frame);
        function.layer = layer_of(file);
        function.file = function.layer == SEAM_LAYER_SCRIPT ? import_string(import, file) : 0;
        function.module = function.layer == SEAM_LAYER_NATIVE ? import_module(import, file) : 0;
    }
    function.name = import_string(import, frame);
    return import_location(import, import_function(import, function), function.file ? line : 0);
}

/* With --alt-format, the line is a frame of its own: "FILE:FUNCTION;L12". */
static bool take_line_frame(Span *frames, uint32_t *line) {
    Span rest = *frames;
    const bool is_there =
        span_take(&rest, "L") && parse_line_number(span_take_until(&rest, ';'), line);
    *frames = is_there ? rest : *frames;
    return is_there;
}

static bool read_stack(Austin *reader, Span frames, bool is_idle, StackId *stack, Error *error) {
    Import *import = reader->import;
    while (!span_is_empty(frames)) {
        const Span frame = span_take_until(&frames, ';');
        LocationId *id = interner_put(&reader->frames, frame.start, span_size(frame));
        if (!*id) {
            const Location parsed = parse_frame(import, frame);
            *id = builder_location(&import->builder, &parsed);
        }
        Location location = import->profile->locations.items[*id];
        const bool has_own_line = take_line_frame(&frames, &location.line);
        const bool waits = is_idle && span_is_empty(frames);
        location.layer = waits ? SEAM_LAYER_WAIT : location.layer;
        if (!(has_own_line || waits ? import_push(import, stack, &location, error)
                                    : import_push_id(import, stack, *id, error))) {
            return false;
        }
    }
    *stack = import_rooted(import, *stack);
    return true;
}

static bool add(Import *import, const char *metric, const char *unit, Entry entry, int64_t value,
                Error *error) {
    size_t dataset = 0;
    entry.value = value;
    entry.samples = value > 0 && unit_is_time(unit);
    return import_dataset(import, span_of(metric), span_of(unit), &dataset, error) &&
           import_entry(import, dataset, entry, error);
}

static bool add_values(Austin *reader, Entry entry, const Values *values, Error *error) {
    Import *import = reader->import;
    const Mode mode = reader->mode;
    const int64_t memory = values->memory;
    return ((mode != MODE_WALL && mode != MODE_FULL) ||
            add(import, "wall", "nanoseconds", entry, values->time, error)) &&
           ((mode != MODE_CPU && mode != MODE_FULL) ||
            add(import, "cpu", "nanoseconds", entry, values->is_idle ? 0 : values->time, error)) &&
           ((mode != MODE_MEMORY && mode != MODE_FULL) ||
            (add(import, "allocated", "bytes", entry, MAX(memory, 0), error) &&
             add(import, "released", "bytes", entry, memory < 0 ? -memory : 0, error)));
}

/* The line as any reader of folded stacks takes it, so that `--metric count` works on them all. */
static bool add_as_written(Austin *reader, Span frames, Entry entry, Error *error) {
    Import *import = reader->import;
    const char *only = import->needs.only_metric;
    const bool is_needed = !only || strcmp(only, "count") == 0;
    while (is_needed && !span_is_empty(frames)) {
        const Span frame = span_take_until(&frames, ';');
        LocationId *id = interner_put(&reader->written_frames, frame.start, span_size(frame));
        if (!*id) {
            const Function function = {.name = import_string(import, frame),
                                       .layer = SEAM_LAYER_SCRIPT};
            const Location location = import_location(import, import_function(import, function), 0);
            *id = builder_location(&import->builder, &location);
        }
        if (!import_push_id(import, &entry.stack, *id, error)) {
            return false;
        }
    }
    return add(import, "count", "count", entry, is_needed && entry.value > 0 ? entry.value : 0,
               error);
}

static bool read_sample(Austin *reader, Span line, Error *error) {
    const Span numbers = span_take_last_word(&line);
    Span frames = line;
    Values values = {0};
    Entry entry = {0};
    if (reader->mode == MODE_UNKNOWN) {
        return FAIL(error, "a sample comes before any \"# mode:\", so its unit is unknown");
    }
    if (!parse_values(reader->mode, numbers, &values, error)) {
        return false;
    }
    if (!take_thread(reader->import, &frames, &entry.thread)) {
        return FAIL(error, "a stack must start with its process and thread, as in \"P7;T7\"");
    }
    if (!read_stack(reader, frames, values.is_idle, &entry.stack, error)) {
        return false;
    }
    interner_add(&reader->seen, (uint32_t[]){entry.thread, entry.stack}, 2 * sizeof(uint32_t));
    reader->sample_count++;
    return add_values(reader, entry, &values, error) &&
           add_as_written(reader, line, (Entry){.value = values.written, .thread = entry.thread},
                          error);
}

/* If equal stacks have been added up, as austin-compress does, a line is no longer one sample. */
static void forget_summed_samples(Austin *reader) {
    enum { MOST_INTERVALS_A_SAMPLE = 10 };
    Import *import = reader->import;
    const int64_t mean = import->totals.items[0] / reader->sample_count;
    if (interner_count(&reader->seen) < reader->sample_count ||
        mean / MOST_INTERVALS_A_SAMPLE <= reader->interval) {
        return;
    }
    ARRAY_EACH(dataset, &import->profile->datasets) {
        ARRAY_EACH(entry, &dataset->entries)
            entry->samples = 0;
    }
}

static bool read_all(Austin *reader, LineReader *lines, Error *error) {
    for (bool is_above = true; line_reader_next(lines);) {
        Span line = span_trim(lines->line);
        const bool is_metadata = span_take(&line, "#");
        is_above = is_above && !is_metadata;
        if (!is_above && !span_is_empty(line) &&
            !(is_metadata ? read_metadata : read_sample)(reader, line, error)) {
            return line_reader_blame(lines, error);
        }
    }
    if (reader->sample_count == 0) {
        return FAIL(error, "has no sample in its %zu lines", lines->number);
    }
    forget_summed_samples(reader);
    return true;
}

bool austin_import(const Bytes *contents, Import *import, Error *error) {
    LineReader lines = line_reader_open(contents);
    Austin reader = {.import = import,
                     .interval = INT64_MAX,
                     .frames = INTERNER_OF(LocationId),
                     .written_frames = INTERNER_OF(LocationId)};
    const bool is_read = read_all(&reader, &lines, error);
    interner_free(&reader.frames);
    interner_free(&reader.written_frames);
    interner_free(&reader.seen);
    return is_read;
}
