/*
 * pprof's gzipped protobuf. Messages that follow one another read as one, so each row is packed as
 * a profile of its own, and no tree of messages is ever built.
 */
#include <pprof.pb-c.h>
#include <zlib.h>

#include "analysis/estimate.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "export/export.h"

typedef ARRAY(Pprof__Label) LabelRows;

typedef struct Writer {
    const Selection *selection;
    Bytes packed;
    Interner strings;
    Interner functions;
    Interner locations; /* from the LocationIds of a call and of all that is inlined there */
    LabelRows labels;   /* those of the recording, which every sample has */
    ARRAY(Selection) metrics;
} Writer;

/* Samples that agree in these are one. */
typedef struct SampleKey {
    StackId stack;
    ThreadId thread;
} SampleKey;

static void put(Writer *writer, Pprof__Profile part) {
    part.base.descriptor = &pprof__profile__descriptor;
    const size_t size = pprof__profile__get_packed_size(&part);
    ARRAY_RESERVE(&writer->packed, writer->packed.count + size + 1);
    writer->packed.count +=
        pprof__profile__pack(&part, (uint8_t *)writer->packed.items + writer->packed.count);
}

#define PUT_ROW(writer, field, row) \
    put(writer, (Pprof__Profile){.n_##field = 1, .field = &(__typeof__(row)){row}})

static int64_t add_string(Writer *writer, const char *text) {
    OWNED_STRING repaired = text_repair(text);
    return text[0] ? interner_add_string(&writer->strings, repaired) : 0;
}

static int64_t copy_string(Writer *writer, StringId id) {
    return add_string(writer, profile_string(writer->selection->profile, id));
}

static void put_strings(Writer *writer) {
    for (uint32_t id = 0; id <= interner_count(&writer->strings); id++) {
        const char *text = id ? interner_key(&writer->strings, id) : "";
        ProtobufCBinaryData data = {strlen(text), (uint8_t *)text};
        put(writer, (Pprof__Profile){.n_string_table = 1, .string_table = &data});
    }
}

/* Addresses are those in each file, so every mapping starts at zero. */
static void put_mappings(Writer *writer) {
    const Profile *profile = writer->selection->profile;
    for (ModuleId id = 1; id < profile->modules.count; id++) {
        Pprof__Mapping mapping = PPROF__MAPPING__INIT;
        mapping.id = id;
        mapping.memory_limit = INT64_MAX;
        mapping.filename = copy_string(writer, profile->modules.items[id].path);
        mapping.build_id = copy_string(writer, profile->modules.items[id].build_id);
        mapping.has_functions = mapping.has_filenames = true;
        mapping.has_line_numbers = mapping.has_inline_frames = true;
        PUT_ROW(writer, mapping, &mapping);
    }
}

/* Without a system name, pprof leaves the name as it is. */
static uint64_t add_function(Writer *writer, FunctionId id) {
    const Function *function = &writer->selection->profile->functions.items[id];
    const uint32_t known = interner_count(&writer->functions);
    Pprof__Function row = PPROF__FUNCTION__INIT;
    row.id = interner_add(&writer->functions, &id, sizeof id);
    if (row.id > known) {
        row.name = add_string(writer, selection_label(writer->selection, id)->unique);
        row.filename = copy_string(writer, function->file);
        row.start_line = function->line;
        PUT_ROW(writer, function, &row);
    }
    return row.id;
}

/* Each of `ids` was inlined into the next. */
static uint64_t add_location(Writer *writer, const LocationId *ids, size_t count) {
    const Profile *profile = writer->selection->profile;
    const uint32_t known = interner_count(&writer->locations);
    Pprof__Location row = PPROF__LOCATION__INIT;
    row.id = interner_add(&writer->locations, ids, count * sizeof *ids);
    if (row.id <= known) {
        return row.id;
    }
    Pprof__Line *lines = memory_allocate(count, sizeof *lines);
    row.line = memory_allocate(count, sizeof(Pprof__Line *));
    for (; row.n_line < count; row.n_line++) {
        const Location *location = &profile->locations.items[ids[row.n_line]];
        const Function *function = &profile->functions.items[location->function];
        Pprof__Line *line = row.line[row.n_line] = &lines[row.n_line];
        pprof__line__init(line);
        line->function_id = add_function(writer, location->function);
        line->line = location->file == function->file ? location->line : 0;
        row.mapping_id = function->module;
        row.address = function->module ? location->address : 0;
    }
    PUT_ROW(writer, location, &row);
    free(row.line);
    free(lines);
    return row.id;
}

static void add_label(Writer *writer, LabelRows *labels, const char *key, const char *text,
                      int64_t number) {
    Pprof__Label label = PPROF__LABEL__INIT;
    if (text[0] || number) {
        label.key = add_string(writer, key);
        label.str = add_string(writer, text);
        label.num = number;
        ARRAY_PUSH(labels, label);
    }
}

static void put_sample(Writer *writer, const SampleKey *key, int64_t *values) {
    const Profile *profile = writer->selection->profile;
    const ProfileThread *thread = &profile->threads.items[key->thread];
    ARRAY(uint64_t) locations = {0};
    ARRAY(LocationId) inlined = {0};
    for (StackId id = key->stack; id; id = profile->stacks.items[id].parent) {
        if (selection_shows_leaf(writer->selection, id)) {
            ARRAY_PUSH(&inlined, profile->stacks.items[id].location);
        }
        const bool ends_call =
            !profile_leaf(profile, id)->is_inlined || !profile->stacks.items[id].parent;
        if (ends_call && inlined.count > 0) {
            ARRAY_PUSH(&locations, add_location(writer, inlined.items, inlined.count));
            inlined.count = 0;
        }
    }
    LabelRows *labels = &writer->labels;
    const size_t shared_count = labels->count;
    add_label(writer, labels, "layer", layer_name(profile_leaf(profile, key->stack)->layer), 0);
    add_label(writer, labels, "thread", profile_string(profile, thread->name), 0);
    add_label(writer, labels, "pid", "", thread->pid);
    add_label(writer, labels, "tid", "", thread->tid);
    ARRAY(Pprof__Label *) pointers = {0};
    ARRAY_EACH(label, labels)
        ARRAY_PUSH(&pointers, label);
    Pprof__Sample sample = {PROTOBUF_C_MESSAGE_INIT(&pprof__sample__descriptor),
                            .n_location_id = locations.count,
                            .location_id = locations.items,
                            .n_value = writer->metrics.count,
                            .value = values,
                            .n_label = pointers.count,
                            .label = pointers.items};
    PUT_ROW(writer, sample, &sample);
    labels->count = shared_count;
    ARRAY_FREE(&pointers);
    ARRAY_FREE(&inlined);
    ARRAY_FREE(&locations);
}

static void put_samples(Writer *writer) {
    Interner samples = {.value_size = writer->metrics.count * sizeof(int64_t)};
    ARRAY_EACH(metric, &writer->metrics) {
        ARRAY_EACH(entry, &metric->dataset->entries) {
            const SampleKey key = {entry->stack, entry->thread};
            const int64_t value = selection_value(metric, entry);
            if (value > 0) {
                ((int64_t *)interner_put(&samples, &key,
                                         sizeof key))[metric - writer->metrics.items] += value;
            }
        }
    }
    INTERNER_EACH(id, &samples)
        put_sample(writer, interner_key(&samples, id), interner_at(&samples, id));
    interner_free(&samples);
}

static Pprof__ValueType type_of(Writer *writer, const Selection *metric) {
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = add_string(writer, metric->metric);
    type.unit = add_string(writer, metric->unit);
    return type;
}

static void add_metric(Writer *writer, const char *name) {
    Selection metric;
    if (selection_derive(writer->selection, name, &metric)) {
        Pprof__ValueType type = type_of(writer, &metric);
        PUT_ROW(writer, sample_type, &type);
        ARRAY_PUSH(&writer->metrics, metric);
    }
}

/* The selected one comes last, which is the default for readers that ignore the named default. */
static void add_metrics(Writer *writer) {
    const Selection *selection = writer->selection;
    const Profile *profile = selection->profile;
    if (selection->dataset == profile->datasets.items && selection->total.samples > 0 &&
        strcmp(selection->metric, "samples") != 0 && !profile_dataset(profile, "samples")) {
        add_metric(writer, "samples");
    }
    ARRAY_EACH(dataset, &profile->datasets) {
        const char *name = profile_string(profile, dataset->metric);
        if (filter_spans_metrics(&selection->filter) && strcmp(name, selection->metric) != 0) {
            add_metric(writer, name);
        }
    }
    add_metric(writer, selection->metric);
}

static void put_comment(Writer *writer, const char *text) {
    int64_t comment = add_string(writer, text);
    put(writer, (Pprof__Profile){.n_comment = 1, .comment = &comment});
}

/* A key to which merged profiles gave several values is true of no sample: it is only a comment. */
static void add_recording_labels(Writer *writer) {
    const Profile *profile = writer->selection->profile;
    Interner uses = INTERNER_OF(unsigned);
    ARRAY_EACH(id, &profile->recording.labels) {
        const char *label = profile_string(profile, *id);
        ++*(unsigned *)interner_put(&uses, label, strcspn(label, "="));
    }
    ARRAY_EACH(id, &profile->recording.labels) {
        const char *label = profile_string(profile, *id);
        const size_t key_size = strcspn(label, "=");
        const uint32_t key = interner_find(&uses, label, key_size);
        if (label[key_size] && *(const unsigned *)interner_at(&uses, key) == 1) {
            add_label(writer, &writer->labels, interner_key(&uses, key), label + key_size + 1, 0);
        } else {
            put_comment(writer, label);
        }
    }
    interner_free(&uses);
}

static void put_recording(Writer *writer) {
    const Selection *selection = writer->selection;
    const Recording *recording = &selection->profile->recording;
    const bool has_period = recording->requested_rate && unit_is_time(selection->unit);
    Pprof__ValueType type = type_of(writer, selection);
    put(writer, (Pprof__Profile){.time_nanos = recording->start_time,
                                 .duration_nanos = recording->duration,
                                 .period_type = &type,
                                 .period = has_period ? SECOND / recording->requested_rate : 1,
                                 .default_sample_type = type.type});
    if (recording->command.count > 0) {
        OWNED_STRING command = export_title(selection);
        put_comment(writer, command);
    }
    if (selection_is_estimate(selection)) {
        put_comment(writer, ESTIMATE_NOTICE);
    }
    ARRAY_EACH(warning, &recording->warnings)
        put_comment(writer, profile_string(selection->profile, *warning));
}

static void write_gzipped(const Bytes *bytes, FILE *stream) {
    enum { WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8, BLOCK_SIZE = 1 << 16 };
    z_stream zlib = {.next_in = (Bytef *)bytes->items};
    const int status = deflateInit2(&zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                                    MAX_WBITS + WITH_GZIP_HEADER, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    memory_checked(status == Z_OK ? &zlib : NULL);
    for (bool is_done = false; !is_done;) {
        Bytef block[BLOCK_SIZE];
        const size_t left = bytes->count - zlib.total_in;
        zlib.avail_in = left < BLOCK_SIZE ? left : BLOCK_SIZE;
        zlib.next_out = block;
        zlib.avail_out = BLOCK_SIZE;
        is_done = deflate(&zlib, left <= BLOCK_SIZE ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_END;
        fwrite(block, 1, BLOCK_SIZE - zlib.avail_out, stream);
    }
    deflateEnd(&zlib);
}

void export_pprof(const Selection *selection, FILE *stream) {
    Writer writer = {.selection = selection};
    add_metrics(&writer);
    put_mappings(&writer);
    put_recording(&writer);
    add_recording_labels(&writer);
    put_samples(&writer);
    put_strings(&writer);
    write_gzipped(&writer.packed, stream);
    ARRAY_EACH(metric, &writer.metrics)
        selection_free_derived(metric);
    ARRAY_FREE(&writer.metrics);
    ARRAY_FREE(&writer.labels);
    ARRAY_FREE(&writer.packed);
    interner_free(&writer.strings);
    interner_free(&writer.functions);
    interner_free(&writer.locations);
}
