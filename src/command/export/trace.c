/*
 * Chrome's trace events. Neighbouring samples that share a frame become one span, and each sample
 * is as long as its value, so that the spans' self times add up to the profile's. Phases overlap
 * spans without nesting in them, so they are asynchronous events, which get tracks of their own.
 */
#include <inttypes.h>

#include "analysis/timeline.h"
#include "base/clock.h"
#include "base/json_writer.h"
#include "base/memory.h"
#include "export/export.h"

/*
 * Samples never quite abut. One is drawn up to this much early to join the one before, or else
 * every span would end at every sample.
 */
#define LARGEST_SHIFT (5 * MILLISECOND)

typedef struct Writer {
    const Selection *selection;
    yajl_gen json;
    Timeline timeline;
    Interner ends; /* from a pid and tid to where its last span ends */
} Writer;

static void open_event(const Writer *writer, const char *phase, const char *name, ThreadId thread) {
    const ProfileThread *row = &writer->selection->profile->threads.items[thread];
    yajl_gen_map_open(writer->json);
    json_string(writer->json, "ph", phase);
    json_string(writer->json, "name", name);
    json_integer(writer->json, "pid", row->pid);
    json_integer(writer->json, "tid", timeline_tid(writer->selection->profile, thread));
}

static void put_microseconds(yajl_gen json, const char *key, uint64_t nanoseconds) {
    json_number(json, key, "%" PRIu64 ".%03" PRIu64, nanoseconds / MICROSECOND,
                nanoseconds % MICROSECOND);
}

/* The format has only time, so any other unit is drawn as a microsecond. */
static void put_amount(const Writer *writer, const char *key, uint64_t amount) {
    if (unit_is_time(writer->selection->unit)) {
        put_microseconds(writer->json, key, amount);
    } else {
        json_number(writer->json, key, "%" PRIu64, amount);
    }
}

static void write_metadata(const Writer *writer, const char *event, ThreadId thread,
                           const char *key, const char *text) {
    open_event(writer, "M", event, thread);
    json_open_map(writer->json, "args");
    json_string(writer->json, key, text);
    yajl_gen_map_close(writer->json);
    yajl_gen_map_close(writer->json);
}

static void write_thread_name(const Writer *writer, ThreadId thread) {
    OWNED_STRING name = timeline_thread_name(writer->selection->profile, thread);
    write_metadata(writer, "thread_name", thread, "name", name);
}

static void write_process(const Writer *writer, ThreadId thread, StringId arguments) {
    const Profile *profile = writer->selection->profile;
    OWNED_STRING name = timeline_process_name(profile, thread);
    write_metadata(writer, "process_name", thread, "name", name);
    if (arguments) {
        write_metadata(writer, "process_labels", thread, "labels",
                       profile_string(profile, arguments));
    }
}

/* A sample stands for the time up to it, and an exact entry for the time from it on. */
static uint64_t start_of(const Writer *writer, const Entry *entry, uint64_t earliest) {
    const int64_t length = entry->samples ? entry->value : 0;
    if (!unit_is_time(writer->selection->unit) || entry->time <= length) {
        return earliest;
    }
    const uint64_t start = entry->time - length;
    return start <= earliest + (entry->samples ? LARGEST_SHIFT : 0) ? earliest : start;
}

/*
 * A span is two events. Readers would round the start and length of a single one apart, and then
 * drop a span that seems to outlast its parent.
 */
static void write_bound(const Writer *writer, const char *phase, ThreadId thread, uint32_t frame,
                        uint64_t time) {
    const FunctionId id = frames_at(&writer->timeline.frames, frame)->id;
    open_event(writer, phase, selection_label(writer->selection, id)->unique, thread);
    json_string(writer->json, "cat",
                layer_name(writer->selection->profile->functions.items[id].layer));
    put_amount(writer, "ts", time);
    yajl_gen_map_close(writer->json);
}

/* `open` has the outermost frame first. */
static void end_spans(const Writer *writer, ThreadId thread, FrameChain *open, size_t kept,
                      uint64_t time) {
    while (open->count > kept) {
        write_bound(writer, "E", thread, open->items[--open->count], time);
    }
}

static void write_spans(Writer *writer, ThreadId thread) {
    const Profile *profile = writer->selection->profile;
    /* The rows of a thread that has called exec share a track. */
    const uint32_t ids[] = {profile->threads.items[thread].pid, timeline_tid(profile, thread)};
    uint64_t *end = interner_put(&writer->ends, ids, sizeof ids);
    FrameChain open = {0};
    FrameChain chain = {0};
    ARRAY_EACH(entry, &writer->timeline.tracks[thread]) {
        const uint64_t start = start_of(writer, entry, *end);
        size_t shared = 0;
        frames_list(&writer->timeline.frames, entry->stack, &chain);
        while (start == *end && shared < open.count && chain.count > 0 &&
               open.items[shared] == *ARRAY_LAST(&chain)) {
            shared++;
            chain.count--;
        }
        end_spans(writer, thread, &open, shared, *end);
        while (chain.count > 0) {
            ARRAY_PUSH(&open, chain.items[--chain.count]);
            write_bound(writer, "B", thread, *ARRAY_LAST(&open), start);
        }
        *end = start + entry->value;
    }
    end_spans(writer, thread, &open, 0, *end);
    ARRAY_FREE(&open);
    ARRAY_FREE(&chain);
}

static void write_phase(const Writer *writer, const Moment *moment, const Measure *measure) {
    const Profile *profile = writer->selection->profile;
    for (int is_end = 0; is_end <= 1; is_end++) {
        open_event(writer, is_end ? "e" : "b", profile_string(profile, measure->name),
                   moment->thread);
        json_string(writer->json, "cat", layer_name(measure->layer));
        OWNED_STRING id = memory_format("0x%x%08x", moment->measure + 1, moment->thread);
        json_string(writer->json, "id", id);
        put_microseconds(writer->json, "ts", moment->time + (is_end ? moment->value : 0));
        yajl_gen_map_close(writer->json);
    }
}

static void write_gauge(const Writer *writer, const Moment *moment, const Measure *measure) {
    open_event(writer, "C", profile_string(writer->selection->profile, measure->name),
               moment->thread);
    put_microseconds(writer->json, "ts", moment->time);
    json_open_map(writer->json, "args");
    json_integer(writer->json, "value", moment->value);
    yajl_gen_map_close(writer->json);
    yajl_gen_map_close(writer->json);
}

/* A measure that has no timeline gets one point, at the end. */
static void write_measures(const Writer *writer) {
    const Profile *profile = writer->selection->profile;
    bool *has_moments = memory_allocate(profile->measures.count + 1, sizeof *has_moments);
    ARRAY_EACH(moment, &profile->moments) {
        const Measure *measure = &profile->measures.items[moment->measure];
        has_moments[moment->measure] = true;
        if (timeline_keeps(writer->selection, moment)) {
            (measure->kind == SEAM_MEASURE_PHASE ? write_phase : write_gauge)(writer, moment,
                                                                              measure);
        }
    }
    ARRAY_EACH(measure, &profile->measures) {
        const bool is_level =
            measure->kind == SEAM_MEASURE_GAUGE || measure->kind == SEAM_MEASURE_FACT;
        const Moment end = {.time = profile->recording.duration,
                            .value = is_level                              ? measure->last
                                     : measure->kind == SEAM_MEASURE_EVENT ? measure->count
                                                                           : measure->total,
                            .thread = profile->threads.count > 1};
        if (!has_moments[measure - profile->measures.items] &&
            timeline_keeps(writer->selection, &end)) {
            write_gauge(writer, &end, measure);
        }
    }
    free(has_moments);
}

void export_trace(const Selection *selection, FILE *stream) {
    const Profile *profile = selection->profile;
    Writer writer = {.selection = selection,
                     .json = json_begin(stream, false),
                     .timeline = timeline_compute(selection, FRAMES_BY_FUNCTION),
                     .ends = INTERNER_OF(uint64_t)};
    ThreadId *mains = timeline_main_threads(profile);
    StringId *arguments = timeline_arguments(profile);
    json_open_array(writer.json, "traceEvents");
    for (ThreadId thread = 1; thread < profile->threads.count; thread++) {
        if (mains[thread] == thread) {
            write_process(&writer, thread, arguments[thread]);
        }
        if (writer.timeline.tracks[thread].count > 0) {
            write_thread_name(&writer, thread);
            write_spans(&writer, thread);
        }
    }
    write_measures(&writer);
    yajl_gen_array_close(writer.json);
    json_string(writer.json, "displayTimeUnit", "ms");
    json_end(writer.json);
    free(mains);
    free(arguments);
    interner_free(&writer.ends);
    timeline_free(&writer.timeline);
}
