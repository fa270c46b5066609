/* Firefox Profiler's processed format. It upgrades a file of any earlier version as it loads it. */

#include "analysis/timeline.h"
#include "analysis/vm.h"
#include "base/clock.h"
#include "base/memory.h"
#include "export/export.h"
#include "export/firefox_tables.h"

/*
 * The first version that can hold source text, and the version of Gecko's format that went with it.
 */
enum { PROCESSED_VERSION = 64, GECKO_VERSION = 34 };

typedef ARRAY(const Moment *) MomentList;

typedef struct Writer {
    const Selection *selection;
    yajl_gen json;
    Timeline timeline;
    FirefoxTables tables;
    ThreadId *mains;     /* by ThreadId */
    StringId *arguments; /* by ThreadId */
    MomentList *phases;  /* likewise */
    Interner gauges;     /* from a GaugeKey to a MomentList */
    Interner threads;    /* those that are written, in their order */
} Writer;

typedef struct GaugeKey {
    uint32_t measure;
    ThreadId main_thread;
} GaugeKey;

/* For a part that is the same in every file. */
static void put_literal(yajl_gen json, const char *key, const char *text) {
    json_number(json, key, "%s", text);
}

static bool is_cpu_time(const Selection *selection) {
    return unit_is_time(selection->unit) && strcmp(selection->metric, "cpu") == 0;
}

static void write_categories(yajl_gen json) {
    static const char *const colors[LAYER_COUNT] = {
        [SEAM_LAYER_SCRIPT] = "green",      [SEAM_LAYER_JIT] = "yellow",
        [SEAM_LAYER_RUNTIME] = "lightblue", [SEAM_LAYER_GC] = "magenta",
        [SEAM_LAYER_COMPILER] = "brown",    [SEAM_LAYER_NATIVE] = "blue",
        [SEAM_LAYER_KERNEL] = "orange",     [SEAM_LAYER_WAIT] = "darkgrey"};
    json_open_array(json, "categories");
    for (uint32_t category = 0; category < LAYER_COUNT; category++) {
        yajl_gen_map_open(json);
        json_string(json, "name", layer_name(category));
        json_string(json, "color", colors[category]);
        json_open_array(json, "subcategories");
        json_text(json, "other");
        for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
            json_text(json, layer_name(layer));
        }
        yajl_gen_array_close(json);
        yajl_gen_map_close(json);
    }
    /* It needs a grey one, as the default. */
    put_literal(json, NULL,
                "{\"name\":\"other\",\"color\":\"grey\",\"subcategories\":[\"other\"]}");
    yajl_gen_array_close(json);
}

static void write_labels(const Profile *profile, yajl_gen json) {
    json_open_array(json, "extra");
    yajl_gen_map_open(json);
    json_string(json, "label", "Labels");
    json_open_array(json, "entries");
    ARRAY_EACH(label, &profile->recording.labels) {
        yajl_gen_map_open(json);
        json_string(json, "label", "label");
        json_string(json, "format", "string");
        json_string(json, "value", profile_string(profile, *label));
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
    yajl_gen_array_close(json);
}

static void write_meta(const Selection *selection, yajl_gen json) {
    const Recording *recording = &selection->profile->recording;
    OWNED_STRING title = export_title(selection);
    json_open_map(json, "meta");
    json_integer(json, "version", GECKO_VERSION);
    json_integer(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    json_string(json, "product", title);
    json_string(json, "importedFrom", "seam " SEAM_VERSION);
    json_milliseconds(json, "startTime", recording->start_time);
    json_milliseconds(json, "interval",
                      recording->requested_rate ? SECOND / recording->requested_rate : MILLISECOND);
    json_integer(json, "processType", 0);
    json_integer(json, "stackwalk", 1);
    json_boolean(json, "symbolicated", true);
    json_boolean(json, "symbolicationNotSupported", true);
    json_boolean(json, "sourceCodeIsNotOnSearchfox", true);
    put_literal(json, "markerSchema",
                "[{\"name\":\"phase\",\"fields\":[],"
                "\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"]}]");
    if (is_cpu_time(selection)) {
        put_literal(json, "sampleUnits",
                    "{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"}");
    }
    write_categories(json);
    if (recording->labels.count > 0) {
        write_labels(selection->profile, json);
    }
    yajl_gen_map_close(json);
}

static void write_samples(Writer *writer, const Track *track) {
    const bool is_time = unit_is_time(writer->selection->unit);
    const bool is_cpu = is_cpu_time(writer->selection);
    const JsonColumn columns[] = {{.name = "stack"},
                                  {"time", .kind = CELL_MILLISECONDS},
                                  {"weight", .kind = is_time ? CELL_MILLISECONDS : CELL_INTEGER},
                                  {.name = is_cpu ? "threadCPUDelta" : NULL},
                                  {0}};
    JsonCells cells = {0};
    int64_t next = 0; /* for entries that have no time */
    ARRAY_EACH(entry, track) {
        const int64_t stack = firefox_add_stack(&writer->tables, entry->stack);
        CELLS_ADD_ROW(&cells, stack, ARRAY_LAST(track)->time ? entry->time : next, entry->value);
        cells_add(&cells, &entry->value, is_cpu);
        next += is_time ? entry->value : MILLISECOND;
    }
    json_open_map(writer->json, "samples");
    json_string(writer->json, "weightType",
                is_time                                         ? "tracing-ms"
                : strcmp(writer->selection->unit, "bytes") == 0 ? "bytes"
                                                                : "samples");
    columns_write(writer->json, columns, &cells);
    yajl_gen_map_close(writer->json);
}

static void write_phases(Writer *writer, const MomentList *phases) {
    static const JsonColumn columns[] = {
        {.name = "name"},
        {.name = "category"},
        {"startTime", .kind = CELL_MILLISECONDS},
        {"endTime", .kind = CELL_MILLISECONDS},
        {"phase", .constant = "1" /* an interval */},
        {"data", .constant = "{\"type\":\"phase\"}"},
        {0},
    };
    const Profile *profile = writer->selection->profile;
    JsonCells cells = {0};
    ARRAY_EACH(phase, phases) {
        const Measure *measure = &profile->measures.items[(*phase)->measure];
        const int64_t name =
            firefox_add_string(&writer->tables, profile_string(profile, measure->name));
        CELLS_ADD_ROW(&cells, name, measure->layer, (*phase)->time,
                      (*phase)->time + (*phase)->value);
    }
    columns_write_table(writer->json, "markers", columns, &cells);
}

/* The format has no other place for a process's arguments. */
static char *process_title(const Writer *writer, ThreadId id) {
    const Profile *profile = writer->selection->profile;
    OWNED_STRING name = timeline_process_name(profile, writer->mains[id]);
    const char *arguments = profile_string(profile, writer->arguments[id]);
    return memory_format("%s%s%s", name, arguments[0] ? ": " : "", arguments);
}

static void write_thread(Writer *writer, ThreadId id) {
    const Profile *profile = writer->selection->profile;
    const ProfileThread *thread = &profile->threads.items[id];
    OWNED_STRING name = timeline_thread_name(profile, id);
    OWNED_STRING process = process_title(writer, id);
    OWNED_STRING pid = memory_format("%u", thread->pid);
    yajl_gen json = writer->json;
    interner_add(&writer->threads, &id, sizeof id);
    yajl_gen_map_open(json);
    json_string(json, "name", name);
    json_string(json, "processName", process);
    json_string(json, "processType", "default");
    json_string(json, "pid", pid);
    json_integer(json, "tid", timeline_tid(profile, id));
    json_boolean(json, "isMainThread", writer->mains[id] == id);
    json_boolean(json, "showMarkersInTimeline", true);
    json_integer(json, "processStartupTime", 0);
    json_integer(json, "registerTime", 0);
    put_literal(json, "processShutdownTime", "null");
    put_literal(json, "unregisterTime", "null");
    put_literal(json, "pausedRanges", "[]");
    write_samples(writer, &writer->timeline.tracks[id]);
    write_phases(writer, &writer->phases[id]);
    yajl_gen_map_close(json);
}

/* The page adds up a counter's changes, and draws the sum. */
static void write_gauge(const Writer *writer, const GaugeKey *key, const MomentList *values) {
    static const JsonColumn columns[] = {
        {"time", .kind = CELL_MILLISECONDS}, {.name = "count"}, {0}};
    const Profile *profile = writer->selection->profile;
    const char *name = profile_string(profile, profile->measures.items[key->measure].name);
    const bool is_size = measure_is_size(name);
    OWNED_STRING pid = memory_format("%u", profile->threads.items[key->main_thread].pid);
    yajl_gen json = writer->json;
    JsonCells cells = {0};
    uint64_t before = 0;
    ARRAY_EACH(value, values) {
        CELLS_ADD_ROW(&cells, (*value)->time, (int64_t)((*value)->value - before));
        before = (*value)->value;
    }
    yajl_gen_map_open(json);
    json_string(json, "name", name);
    json_string(json, "description", name);
    json_string(json, "category", "gauge");
    json_string(json, "pid", pid);
    json_integer(json, "mainThreadIndex",
                 interner_find(&writer->threads, &key->main_thread, sizeof(ThreadId)) - 1);
    columns_write_table(json, "samples", columns, &cells);
    json_open_map(json, "display");
    json_string(json, "label", name);
    json_string(json, "graphType", "line-accumulated");
    json_string(json, "color", "teal");
    json_integer(json, "sortWeight", key->measure);
    put_literal(json, "unit", is_size ? "\"bytes\"" : "\"\"");
    put_literal(json, "markerSchemaLocation", "null");
    json_number(json, "tooltipRows",
                "[{\"type\":\"value\",\"source\":\"accumulated\",\"label\":\"value\","
                "\"format\":{\"unit\":\"%s\"}}]",
                is_size ? "bytes" : "number");
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
}

/* Marks the threads that get any. A moment of no thread goes to the first. */
static void group_moments(Writer *writer, bool *is_written) {
    const Profile *profile = writer->selection->profile;
    ARRAY_EACH(moment, &profile->moments) {
        const ThreadId thread = moment->thread ? moment->thread : profile->threads.count > 1;
        const GaugeKey key = {moment->measure, writer->mains[thread]};
        const bool is_phase = profile->measures.items[moment->measure].kind == SEAM_MEASURE_PHASE;
        if (timeline_keeps(writer->selection, moment)) {
            MomentList *list = is_phase ? &writer->phases[thread]
                                        : interner_put(&writer->gauges, &key, sizeof key);
            ARRAY_PUSH(list, moment);
            is_written[is_phase ? thread : key.main_thread] = true;
        }
    }
}

void export_firefox(const Selection *selection, FILE *stream) {
    const size_t thread_count = selection->profile->threads.count;
    Writer writer = {.selection = selection,
                     .json = json_begin(stream, false),
                     .timeline = timeline_compute(selection, FRAMES_BY_LOCATION),
                     .mains = timeline_main_threads(selection->profile),
                     .arguments = timeline_arguments(selection->profile),
                     .phases = memory_allocate(thread_count, sizeof(MomentList)),
                     .gauges = INTERNER_OF(MomentList)};
    bool *is_written = memory_allocate(thread_count, sizeof *is_written);
    is_written[thread_count - 1] = selection->total.value == 0; /* it needs a thread */
    firefox_tables_init(&writer.tables, selection, &writer.timeline.frames);
    group_moments(&writer, is_written);
    write_meta(selection, writer.json);
    json_open_array(writer.json, "threads");
    for (ThreadId thread = 0; thread < thread_count; thread++) {
        if (is_written[thread] || writer.timeline.tracks[thread].count > 0) {
            write_thread(&writer, thread);
        }
        ARRAY_FREE(&writer.phases[thread]);
    }
    yajl_gen_array_close(writer.json);
    json_open_array(writer.json, "counters");
    INTERNER_EACH(id, &writer.gauges) {
        MomentList *values = interner_at(&writer.gauges, id);
        write_gauge(&writer, interner_key(&writer.gauges, id), values);
        ARRAY_FREE(values);
    }
    yajl_gen_array_close(writer.json);
    firefox_tables_write(&writer.tables, writer.json);
    json_end(writer.json);
    free(is_written);
    free(writer.phases);
    free(writer.mains);
    free(writer.arguments);
    interner_free(&writer.gauges);
    interner_free(&writer.threads);
    timeline_free(&writer.timeline);
}
