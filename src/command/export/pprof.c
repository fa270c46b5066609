/*
 * pprof's gzipped protobuf. Messages that follow one another read as one, so each row is packed as
 * a profile of its own, and no tree of messages is ever built.
 */
#include "export/pprof.h"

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
    const PprofOptions *options;
    PprofSamples samples;
    Bytes packed;
    Interner strings;
    Interner functions;
    Interner locations; /* those of `samples` that have been written */
    LabelRows labels;   /* those of the recording, which every sample has */
    ARRAY(Selection) metrics;
} Writer;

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
        row.name = add_string(writer, id ? selection_label(writer->selection, id)->unique
                                         : "(smaller calls)");
        row.filename = copy_string(writer, function->file);
        row.start_line = function->line;
        PUT_ROW(writer, function, &row);
    }
    return row.id;
}

static uint64_t add_location(Writer *writer, uint32_t id) {
    const Profile *profile = writer->selection->profile;
    const uint32_t known = interner_count(&writer->locations);
    Pprof__Location row = PPROF__LOCATION__INIT;
    row.id = interner_add(&writer->locations, &id, sizeof id);
    if (row.id <= known) {
        return row.id;
    }
    const PprofLocation *location = interner_key(&writer->samples.locations, id);
    Pprof__Line *lines = memory_allocate(location->count, sizeof *lines);
    row.line = memory_allocate(location->count, sizeof(Pprof__Line *));
    row.address = location->address;
    for (; row.n_line < location->count; row.n_line++) {
        const PprofLine *source = &location->lines[row.n_line];
        Pprof__Line *line = row.line[row.n_line] = &lines[row.n_line];
        pprof__line__init(line);
        line->function_id = add_function(writer, source->function);
        line->line = source->line;
        row.mapping_id = profile->functions.items[source->function].module;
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

static void put_sample(Writer *writer, const PprofSample *key, int64_t *values) {
    const Profile *profile = writer->selection->profile;
    ARRAY(uint64_t) locations = {0};
    for (uint32_t id = key->node; id;) {
        const PprofNode *node = interner_key(&writer->samples.nodes, id);
        ARRAY_PUSH(&locations, add_location(writer, node->location));
        id = node->parent;
    }
    LabelRows *labels = &writer->labels;
    const size_t shared_count = labels->count;
    add_label(writer, labels, "layer", layer_name(key->layer), 0);
    add_label(writer, labels, "thread", profile_string(profile, key->thread), 0);
    add_label(writer, labels, "pid", "", key->pid);
    add_label(writer, labels, "tid", "", key->tid);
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
    ARRAY_FREE(&locations);
}

static void put_samples(Writer *writer, size_t limit) {
    writer->samples = pprof_samples_collect(writer->metrics.items, writer->metrics.count,
                                            writer->options->detail, limit);
    const Interner *rows = &writer->samples.rows;
    INTERNER_EACH(id, rows)
        put_sample(writer, interner_key(rows, id), interner_at(rows, id));
}

static Pprof__ValueType type_of(Writer *writer, const Selection *metric) {
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    const char *name = writer->options->sample_type;
    type.type = add_string(writer, name ? name : metric->metric);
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
    const bool wants_all = !selection->filter.metric;
    if (wants_all && selection->dataset == profile->datasets.items &&
        selection->total.samples > 0 && strcmp(selection->metric, "samples") != 0 &&
        !profile_dataset(profile, "samples")) {
        add_metric(writer, "samples");
    }
    ARRAY_EACH(dataset, &profile->datasets) {
        const char *name = profile_string(profile, dataset->metric);
        if (wants_all && filter_spans_metrics(&selection->filter) &&
            strcmp(name, selection->metric) != 0) {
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
    const PprofOptions *options = writer->options;
    const Pprof__ValueType type = type_of(writer, selection);
    Pprof__ValueType period = type;
    period.type = options->period_type ? add_string(writer, options->period_type) : type.type;
    period.unit = options->period_unit ? add_string(writer, options->period_unit) : type.unit;
    put(writer, (Pprof__Profile){.time_nanos = recording->start_time,
                                 .duration_nanos = recording->duration,
                                 .period_type = &period,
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
        zlib.avail_in = MIN(left, BLOCK_SIZE);
        zlib.next_out = block;
        zlib.avail_out = BLOCK_SIZE;
        is_done = deflate(&zlib, left <= BLOCK_SIZE ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_END;
        fwrite(block, 1, BLOCK_SIZE - zlib.avail_out, stream);
    }
    deflateEnd(&zlib);
}

typedef struct Packed {
    Bytes bytes;
    size_t sample_count;
    bool has_joined_calls;
} Packed;

static Packed pack(const Selection *selection, const PprofOptions *options, size_t limit) {
    Writer writer = {.selection = selection, .options = options};
    add_metrics(&writer);
    put_mappings(&writer);
    put_recording(&writer);
    if (!options->omits_labels) {
        add_recording_labels(&writer);
    }
    put_samples(&writer, limit);
    put_strings(&writer);
    const Packed packed = {writer.packed, interner_count(&writer.samples.rows),
                           writer.samples.has_joined_calls};
    ARRAY_EACH(metric, &writer.metrics)
        selection_free_derived(metric);
    ARRAY_FREE(&writer.metrics);
    ARRAY_FREE(&writer.labels);
    pprof_samples_free(&writer.samples);
    interner_free(&writer.strings);
    interner_free(&writer.functions);
    interner_free(&writer.locations);
    return packed;
}

bool pprof_write(const Selection *selection, const PprofOptions *options, FILE *stream) {
    Packed packed = pack(selection, options, options->max_samples);
    while (options->max_size && packed.bytes.count > options->max_size &&
           packed.sample_count > PPROF_LEAST_LIMIT) {
        const double share = 0.9 * (double)options->max_size / (double)packed.bytes.count;
        const size_t limit = (size_t)(share * (double)packed.sample_count);
        ARRAY_FREE(&packed.bytes);
        packed = pack(selection, options, MAX(limit, PPROF_LEAST_LIMIT));
    }
    write_gzipped(&packed.bytes, stream);
    ARRAY_FREE(&packed.bytes);
    return packed.has_joined_calls;
}

void export_pprof(const Selection *selection, FILE *stream) {
    pprof_write(selection, &(PprofOptions){0}, stream);
}
