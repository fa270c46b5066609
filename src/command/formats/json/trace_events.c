/*
 * Chrome's trace events. Spans become stacks, counters gauges, instants events, asynchronous spans
 * phases, and the chunks of V8's profiler samples.
 */
#include "base/memory.h"
#include "formats/json/detect.h"
#include "formats/json/readers.h"
#include "formats/json/trace_spans.h"
#include "formats/json/v8_tree.h"

/* So that the sum and the difference of any two times fit. It is in the year 2116. */
#define LATEST_TIME (INT64_MAX / 2)

typedef struct Trace {
    Import *import;
    JsonTape tape;
    Interner threads;   /* their ids as text, numbered as their rows are */
    Interner processes; /* from a pid's text to its name */
    Interner tracks;    /* what pairs asynchronous events */
    Interner measures;  /* numbered as their rows are, plus one */
    Interner profiles;  /* from a pid and an id to a V8Tree */
    TraceSpans spans;
    TraceSpans phases;
    Bytes key;
    int64_t start;
    int64_t end;
} Trace;

bool trace_events_recognize(const Bytes *contents) {
    return json_format(contents) == JSON_TRACE;
}

static const Json *member(const Trace *trace, const Json *object, const char *key) {
    return json_member(&trace->tape, object, key);
}

static Span member_text(const Trace *trace, const Json *object, const char *key) {
    return json_text_of(&trace->tape, object, key);
}

/* It lasts until the next call. */
static Span join(Trace *trace, Span first, const char *separator, Span second) {
    trace->key.count = 0;
    bytes_append(&trace->key, first.start, span_size(first));
    bytes_append_text(&trace->key, separator);
    bytes_append(&trace->key, second.start, span_size(second));
    return span_of_bytes(&trace->key);
}

/* An id may be any text, which then names the thread. */
static ThreadId thread_of(Trace *trace, const Json *event) {
    Profile *profile = trace->import->profile;
    const Span tid = member_text(trace, event, "tid");
    const Span key = join(trace, member_text(trace, event, "pid"), "\n", tid);
    const ThreadId id = interner_add(&trace->threads, key.start, span_size(key));
    if (id == profile->threads.count) {
        const int64_t number = json_integer_or(&trace->tape, event, "tid", -1);
        ARRAY_PUSH(&profile->threads,
                   (ProfileThread){.pid = (uint32_t)json_integer_or(&trace->tape, event, "pid", 0),
                                   .tid = number < 0 ? 0 : (uint32_t)number,
                                   .name = number < 0 ? import_string(trace->import, tid) : 0});
    }
    return id;
}

static void read_metadata(Trace *trace, const Json *event) {
    const Span kind = member_text(trace, event, "name");
    const Span pid = member_text(trace, event, "pid");
    const StringId name =
        import_string(trace->import, member_text(trace, member(trace, event, "args"), "name"));
    if (span_equals(kind, "thread_name")) {
        const ThreadId thread = thread_of(trace, event);
        trace->import->profile->threads.items[thread].name = name;
    } else if (span_equals(kind, "process_name")) {
        *(StringId *)interner_put(&trace->processes, pid.start, span_size(pid)) = name;
    }
}

/* One that has no name of its own takes its process's. */
static void name_threads(Trace *trace) {
    Profile *profile = trace->import->profile;
    INTERNER_EACH(id, &trace->threads) {
        const char *key = interner_key(&trace->threads, id);
        const StringId *process = interner_get(&trace->processes, key, strcspn(key, "\n"));
        StringId *name = &profile->threads.items[id].name;
        if (!*name) {
            *name = process && *process ? *process : profile_add_string(profile, "(unnamed)");
        }
    }
}

static void add_moment(Trace *trace, StringId name, SeamMeasureKind kind, Moment moment) {
    Profile *profile = trace->import->profile;
    const uint32_t key[] = {name, kind};
    moment.measure = interner_add(&trace->measures, key, sizeof key) - 1;
    if (moment.measure == profile->measures.count) {
        ARRAY_PUSH(&profile->measures,
                   (Measure){.name = name, .kind = kind, .layer = SEAM_LAYER_NATIVE});
    }
    ARRAY_PUSH(&profile->moments, moment);
}

/* The moments are in order. The model keeps no timeline of events. */
static void sum_moments(Profile *profile) {
    ARRAY_EACH(moment, &profile->moments) {
        Measure *measure = &profile->measures.items[moment->measure];
        if (measure->count++ == 0) {
            measure->first = measure->largest = moment->value;
        }
        if (__builtin_add_overflow(measure->total, moment->value, &measure->total)) {
            measure->total = moment->value > 0 ? INT64_MAX : INT64_MIN;
        }
        measure->largest = MAX(measure->largest, moment->value);
        measure->last = moment->value;
    }
    ARRAY_KEEP_IF(moment, &profile->moments,
                  profile->measures.items[moment->measure].kind != SEAM_MEASURE_EVENT);
}

/* Each argument is a series. */
static void read_counter(Trace *trace, const TraceSpan *event) {
    const Json *series = member(trace, event->source, "args");
    const Span counter = span_of(profile_string(trace->import->profile, event->name));
    JSON_EACH_KEY(key, series) {
        Moment moment = {.time = event->start, .thread = event->track};
        const Span name = series->size == 2 && span_equals(json_span(&trace->tape, key), "value")
                              ? counter
                              : join(trace, counter, "/", json_span(&trace->tape, key));
        if (json_decimal(&trace->tape, key + 1, 0, &moment.value)) {
            add_moment(trace, import_string(trace->import, name), SEAM_MEASURE_GAUGE, moment);
        }
    }
}

static void read_phase(Trace *trace, TraceSpan event, TraceRole role) {
    const Json *second_id = json_first(member(trace, event.source, "id2"), JSON_OBJECT);
    const Span id =
        second_id ? json_span(&trace->tape, second_id + 1) : member_text(trace, event.source, "id");
    const Span key = join(trace, member_text(trace, event.source, "cat"), "\n", id);
    event.track = interner_add(&trace->tracks, key.start, span_size(key));
    event.role = role;
    ARRAY_PUSH(&trace->phases, event);
}

static void add_phases(Trace *trace) {
    trace_spans_pair(&trace->phases, trace->end, &(TraceFaults){0});
    ARRAY_EACH(phase, &trace->phases) {
        if (phase->role == TRACE_PAIRED) {
            add_moment(trace, phase->name, SEAM_MEASURE_PHASE,
                       (Moment){.time = phase->start,
                                .value = phase->end - phase->start,
                                .thread = thread_of(trace, phase->source)});
            Profile *profile = trace->import->profile;
            profile->measures.items[ARRAY_LAST(&profile->moments)->measure].layer = phase->layer;
        }
    }
}

/* "Profile" comes from the thread that is sampled, and "ProfileChunk" from the sampler. */
static bool read_samples(Trace *trace, const TraceSpan *event, Error *error) {
    const Span key = join(trace, member_text(trace, event->source, "pid"), "\n",
                          member_text(trace, event->source, "id"));
    const Json *data = member(trace, member(trace, event->source, "args"), "data");
    const Json *chunk = member(trace, data, "cpuProfile");
    const Json *start = member(trace, data, "startTime");
    V8Tree *tree = interner_put(&trace->profiles, key.start, span_size(key));
    if (!tree->import) {
        *tree = v8_tree_begin(trace->import, &trace->tape);
        tree->clock = event->start;
    }
    tree->thread = start || !tree->thread ? event->track : tree->thread;
    return v8_tree_add_nodes(tree, member(trace, chunk, "nodes"), error) &&
           v8_tree_add_samples(tree, member(trace, chunk, "samples"),
                               member(trace, data, "timeDeltas"), true, error);
}

static bool read_times(Trace *trace, TraceSpan *event, Error *error) {
    const JsonTape *tape = &trace->tape;
    const Json *duration = member(trace, event->source, "dur");
    int64_t length = 0;
    if (!json_decimal(tape, member(trace, event->source, "ts"), 3, &event->start) ||
        event->start < 0 || event->start > LATEST_TIME) {
        return JSON_FAIL(tape, event->source, error, "an event has no valid \"ts\"");
    }
    if (duration &&
        (!json_decimal(tape, duration, 3, &length) || length > LATEST_TIME - event->start)) {
        return JSON_FAIL(tape, duration, error, "an event has no valid \"dur\"");
    }
    /* A span that was still open when the trace was written has no duration, or one of -1. */
    event->role = duration && length >= 0 ? TRACE_WHOLE : TRACE_BEGIN;
    event->end = event->start + (length > 0 ? length : 0);
    trace->start = MIN(trace->start, event->start);
    trace->end = MAX(trace->end, event->end);
    return true;
}

static bool read_timed(Trace *trace, const Json *source, char phase, Error *error) {
    TraceSpan event = {.source = source,
                       .track = thread_of(trace, source),
                       .name = import_string(trace->import, member_text(trace, source, "name")),
                       .layer = SEAM_LAYER_NATIVE};
    import_layer_named(member_text(trace, source, "cat"), &event.layer);
    if (!read_times(trace, &event, error)) {
        return false;
    }
    if (strchr("XBE", phase)) {
        event.role = phase == 'B' ? TRACE_BEGIN : phase == 'E' ? TRACE_END : event.role;
        ARRAY_PUSH(&trace->spans, event);
    } else if (strchr("bSeF", phase)) {
        read_phase(trace, event, strchr("bS", phase) ? TRACE_BEGIN : TRACE_END);
    } else if (phase == 'C') {
        read_counter(trace, &event);
    } else if (phase != 'P') {
        add_moment(trace, event.name, SEAM_MEASURE_EVENT,
                   (Moment){.time = event.start, .value = 1});
    }
    return phase != 'P' || read_samples(trace, &event, error);
}

static bool read_event(Trace *trace, const Json *event, Error *error) {
    const Span phase = member_text(trace, event, "ph");
    /* Some writers end the list with an empty object, to spare themselves a last comma. */
    if (json_is(event, JSON_OBJECT) && event->size == 0) {
        return true;
    }
    if (span_size(phase) != 1 || !*phase.start) {
        return JSON_FAIL(&trace->tape, event, error, "an event has no valid \"ph\"");
    }
    if (*phase.start == 'M') {
        read_metadata(trace, event);
    }
    return !strchr("XBEbSeFCiIRP", *phase.start) || read_timed(trace, event, *phase.start, error);
}

static void warn_of_faults(Import *import, const TraceFaults *faults) {
    if (faults->unopened > 0) {
        import_warn(import, "Ends that have no beginning are left out: %zu.", faults->unopened);
    }
    if (faults->unclosed > 0) {
        import_warn(import, "Spans that have no end last until the trace ends: %zu.",
                    faults->unclosed);
    }
    if (faults->overlapping > 0) {
        import_warn(import,
                    "Where spans overlap without nesting, the later one has the shared time: %zu.",
                    faults->overlapping);
    }
}

static bool add_datasets(Trace *trace, Error *error) {
    TraceFaults faults = {0};
    const bool has_samples = interner_count(&trace->profiles) > 0;
    trace_spans_pair(&trace->spans, trace->end, &faults);
    if ((trace->spans.count > 0 || !has_samples) &&
        !trace_spans_nest(&trace->spans, trace->import, &trace->tape, &faults, error)) {
        return false;
    }
    warn_of_faults(trace->import, &faults);
    INTERNER_EACH(id, &trace->profiles) {
        if (!v8_tree_finish(interner_at(&trace->profiles, id), error)) {
            return false;
        }
    }
    return true;
}

static bool read_trace(Trace *trace, Error *error) {
    Profile *profile = trace->import->profile;
    const Json *root = trace->tape.values.items;
    const Json *events = json_is(root, JSON_ARRAY) ? root : member(trace, root, "traceEvents");
    if (!json_is(events, JSON_ARRAY)) {
        return JSON_FAIL(&trace->tape, events, error, "expected a list of events");
    }
    JSON_EACH(event, events) {
        if (!read_event(trace, event, error)) {
            return false;
        }
    }
    if (!add_datasets(trace, error)) {
        return false;
    }
    add_phases(trace);
    name_threads(trace);
    import_order_timeline(trace->import, trace->start);
    sum_moments(profile);
    profile->recording.duration = trace->end > trace->start ? trace->end - trace->start : 0;
    return true;
}

bool trace_events_import(const Bytes *contents, Import *import, Error *error) {
    Trace trace = {.import = import,
                   .processes = INTERNER_OF(StringId),
                   .profiles = INTERNER_OF(V8Tree),
                   .start = INT64_MAX};
    const bool is_read = json_parse(contents, &trace.tape, error) && read_trace(&trace, error);
    INTERNER_EACH(id, &trace.profiles)
        v8_tree_free(interner_at(&trace.profiles, id));
    Interner *tables[] = {&trace.threads, &trace.processes, &trace.tracks, &trace.measures,
                          &trace.profiles};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        interner_free(tables[i]);
    }
    ARRAY_FREE(&trace.spans);
    ARRAY_FREE(&trace.phases);
    ARRAY_FREE(&trace.key);
    json_free(&trace.tape);
    return is_read;
}
