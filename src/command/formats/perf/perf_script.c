/* What `perf script` prints: for each sample a header, and then its frames from the innermost. */
#include "base/memory.h"
#include "formats/import/line_reader.h"
#include "formats/perf/lines.h"
#include "formats/perf/readers.h"
#include "model/numbers.h"

#define KERNEL_ADDRESSES UINT64_C(0xffff800000000000)

/* An event's metrics: its samples, and those weighed by their periods. */
typedef struct Event {
    size_t counted;
    size_t weighed; /* zero until a sample has a period */
} Event;

typedef struct PerfScript {
    Import *import;
    Interner known_frames; /* from a line to its LocationId */
    Interner events;
    PerfHeader header;
    bool is_in_sample;
    ARRAY(LocationId) frames;
    bool has_modules;
    int64_t first_time;
    int64_t last_time;
    size_t losses;
} PerfScript;

/* A thread's name may start as a comment does. */
static bool is_comment(Span line) {
    PerfHeader header;
    return (span_equals(line, "#") || span_starts_with(line, "# ")) &&
           !(perf_parse_header(line, &header) && header.has_time && header.tid &&
             span_size(header.command) <= PERF_LONGEST_COMMAND);
}

/* The number of the first sample's line, or zero. A title or perf's own warnings may precede it. */
static size_t find_first_sample(const Bytes *contents) {
    LineReader lines = line_reader_peek(contents);
    PerfHeader header = {0};
    PerfFrame frame;
    size_t header_line = 0;
    bool may_be_trace = false;
    for (int tried = 0; tried <= MAX_TITLE_LINES && line_reader_next(&lines);) {
        if (span_is_empty(span_trim(lines.line)) || is_comment(lines.line)) {
            continue;
        }
        /* A shell's trace may have ids and times too, so from here on only a frame will do. */
        may_be_trace = may_be_trace || *lines.line.start == '+';
        if (header_line && *lines.line.start == '\t' && perf_parse_frame(lines.line, &frame)) {
            return header_line;
        }
        header_line = perf_parse_header(lines.line, &header) ? lines.number : 0;
        if (header_line && !may_be_trace && header.has_time &&
            (header.tid || !span_is_empty(header.event))) {
            return header_line;
        }
        tried++;
    }
    return 0;
}

bool perf_script_recognize(const Bytes *contents) {
    return find_first_sample(contents) > 0;
}

static SeamLayer layer_of(const PerfFrame *frame) {
    const Span module = frame->module;
    if (frame->address >= KERNEL_ADDRESSES || span_starts_with(module, "[kernel.") ||
        span_ends_with(module, ".ko") || span_find(module, "/vmlinux")) {
        return SEAM_LAYER_KERNEL;
    }
    return span_ends_with(module, ".map") || span_find(module, "/jitted-") ? SEAM_LAYER_JIT
                                                                           : SEAM_LAYER_NATIVE;
}

static LocationId add_frame(PerfScript *reader, const PerfFrame *frame) {
    Import *import = reader->import;
    const Span unknown = span_of("[unknown]");
    const Function function = {
        .name = import_string(import, span_is_empty(frame->symbol) ? unknown : frame->symbol),
        .module =
            span_equals(frame->module, "[unknown]") ? 0 : import_module(import, frame->module),
        .layer = layer_of(frame)};
    Location location = import_location(import, import_function(import, function), 0);
    location.is_inlined = frame->is_inlined;
    reader->has_modules |= !span_is_empty(frame->module);
    return builder_location(&import->builder, &location);
}

static void add_source(PerfScript *reader, Span line) {
    const PerfSource source = perf_parse_source(line);
    Location location = reader->import->profile->locations.items[*ARRAY_LAST(&reader->frames)];
    location.is_inlined |= source.is_inlined;
    if (source.line) {
        location.file = import_string(reader->import, source.file);
        location.line = source.line;
    }
    *ARRAY_LAST(&reader->frames) = builder_location(&reader->import->builder, &location);
}

/* A clock's periods are nanoseconds. */
static bool add_weighed_dataset(Import *import, Span event, size_t *dataset, Error *error) {
    const bool is_clock =
        span_starts_with(event, "cpu-clock") || span_starts_with(event, "task-clock");
    const bool is_cpu = is_clock && !profile_dataset(import->profile, "cpu");
    OWNED_STRING name = memory_format("%.*s-period", (int)span_size(event), event.start);
    return import_dataset(import, span_of(is_cpu ? "cpu" : name),
                          span_of(is_clock ? "nanoseconds" : "count"), dataset, error);
}

static bool add_entries(PerfScript *reader, Entry entry, Error *error) {
    Import *import = reader->import;
    const PerfHeader *header = &reader->header;
    const Span name = span_is_empty(header->event) ? span_of("samples") : header->event;
    const uint32_t known = interner_count(&reader->events);
    Event *event = interner_put(&reader->events, name.start, span_size(name));
    if ((interner_count(&reader->events) > known &&
         !import_dataset(import, name, span_of("samples"), &event->counted, error)) ||
        !import_entry(import, event->counted, entry, error)) {
        return false;
    }
    entry.value = header->period;
    return !header->period ||
           ((event->weighed || add_weighed_dataset(import, name, &event->weighed, error)) &&
            import_entry(import, event->weighed, entry, error));
}

/* Without a call chain, the header ends in the sample's one frame. */
static void take_frame_from_header(PerfScript *reader) {
    PerfFrame frame;
    if (reader->frames.count == 0 && perf_parse_frame(reader->header.rest, &frame)) {
        ARRAY_PUSH(&reader->frames, add_frame(reader, &frame));
    }
}

static bool finish_sample(PerfScript *reader, Error *error) {
    Import *import = reader->import;
    const PerfHeader *header = &reader->header;
    Entry entry = {.time = header->time, .value = 1, .samples = 1};
    if (!reader->is_in_sample) {
        return true;
    }
    reader->is_in_sample = false;
    take_frame_from_header(reader);
    while (reader->frames.count > 0) {
        const LocationId frame = reader->frames.items[--reader->frames.count];
        if (!import_push_id(import, &entry.stack, frame, error)) {
            return false;
        }
    }
    entry.stack = import_rooted(import, entry.stack);
    entry.thread =
        import_thread(import, header->pid, header->tid, import_string(import, header->command));
    reader->first_time = MIN(reader->first_time, entry.time);
    reader->last_time = MAX(reader->last_time, entry.time);
    return add_entries(reader, entry, error);
}

/* Some options make perf print its other records too, in the form of headers. */
static bool start_sample(PerfScript *reader, const PerfHeader *header, Error *error) {
    const Span record = span_is_empty(header->event) ? header->rest : header->event;
    if (!finish_sample(reader, error)) {
        return false;
    }
    reader->header = *header;
    reader->is_in_sample = !span_starts_with(record, "PERF_RECORD_");
    reader->losses += span_starts_with(record, "PERF_RECORD_LOST");
    return true;
}

static bool read_frame(PerfScript *reader, const LineReader *lines, const PerfFrame *frame,
                       Error *error) {
    if (line_reader_is_cut(lines) && reader->has_modules &&
        !span_ends_with(span_trim(lines->line), ")")) {
        return FAIL(error, "a frame has no module");
    }
    ARRAY_PUSH(&reader->frames, add_frame(reader, frame));
    *(LocationId *)interner_put(&reader->known_frames, lines->line.start, span_size(lines->line)) =
        *ARRAY_LAST(&reader->frames);
    return true;
}

static bool read_line(PerfScript *reader, const LineReader *lines, Error *error) {
    const Span line = lines->line;
    const LocationId *known = interner_get(&reader->known_frames, line.start, span_size(line));
    PerfHeader header;
    PerfFrame frame;
    if (known && reader->is_in_sample) {
        ARRAY_PUSH(&reader->frames, *known);
        return true;
    }
    if (span_is_empty(span_trim(line)) || is_comment(line)) {
        return true;
    }
    const bool is_indented = is_blank(*line.start);
    if (*line.start != '\t' && perf_parse_header(line, &header) &&
        (header.has_time || (!is_indented && !reader->header.has_time))) {
        return start_sample(reader, &header, error);
    }
    if (is_indented && reader->is_in_sample && perf_parse_frame(line, &frame)) {
        return read_frame(reader, lines, &frame, error);
    }
    if (span_starts_with(line, "  ") && reader->is_in_sample) {
        take_frame_from_header(reader);
        if (reader->frames.count > 0) {
            add_source(reader, line);
        }
        return true;
    }
    return FAIL(error, "expected a sample's header or a frame, not \"%.*s\"",
                SPAN_EXCERPT(span_trim(line)));
}

/* At a fixed frequency, perf varies the period of a hardware event. */
static void warn_of_periods(PerfScript *reader) {
    const Profile *profile = reader->import->profile;
    const Event *first = interner_at(&reader->events, 1);
    const Dataset *weighed = &profile->datasets.items[first->weighed];
    ARRAY_EACH(entry, &weighed->entries) {
        if (entry->value != weighed->entries.items[0].value) {
            import_warn(reader->import,
                        "The samples have unequal periods. The metric %s counts them, and %s "
                        "weighs them as `perf report` does.",
                        profile_string(profile, profile->datasets.items[0].metric),
                        profile_string(profile, weighed->metric));
            return;
        }
    }
}

static bool read_all(PerfScript *reader, LineReader *lines, Error *error) {
    while (line_reader_next(lines)) {
        if (!read_line(reader, lines, error)) {
            return line_reader_blame(lines, error);
        }
    }
    if (!finish_sample(reader, error)) {
        return line_reader_blame(lines, error);
    }
    if (interner_count(&reader->events) == 0) {
        return FAIL(error, "has no sample in its %zu lines", lines->number);
    }
    if (reader->losses > 0) {
        import_warn(reader->import, "perf lost samples %zu time%s while it recorded.",
                    reader->losses, plural((int64_t)reader->losses));
    }
    warn_of_periods(reader);
    import_order_timeline(reader->import, reader->first_time);
    reader->import->profile->recording.duration = reader->last_time - reader->first_time;
    return true;
}

bool perf_script_import(const Bytes *contents, Import *import, Error *error) {
    LineReader lines = line_reader_open(contents);
    PerfScript reader = {.import = import,
                         .known_frames = INTERNER_OF(LocationId),
                         .events = INTERNER_OF(Event),
                         .first_time = INT64_MAX};
    for (size_t first = find_first_sample(contents); lines.number + 1 < first;) {
        line_reader_next(&lines);
    }
    const bool is_read = read_all(&reader, &lines, error);
    interner_free(&reader.known_frames);
    interner_free(&reader.events);
    ARRAY_FREE(&reader.frames);
    return is_read;
}
