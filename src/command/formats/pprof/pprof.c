#include "formats/pprof/pprof.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/progress.h"
#include "formats/pprof/readers.h"

/* Locations and labels refer to shared parts, so a small file could otherwise take hours. */
enum { MAX_FRAMES = 1 << 30, MAX_LABELS_SIZE = 1024 };

/* What a sample's labels say. Those that mean nothing to Seam make up the thread's name. */
typedef struct Labeled {
    ProfileThread thread;
    uint32_t layer; /* LAYER_COUNT if none is given */
} Labeled;

static void append_label_part(Bytes *labels, Span part) {
    const size_t room = labels->count < MAX_LABELS_SIZE ? MAX_LABELS_SIZE - labels->count : 0;
    bytes_append(labels, part.start, span_size(part) < room ? span_size(part) : room);
}

static void append_label(Bytes *labels, Span key, Span value) {
    append_label_part(labels, span_of(labels->count ? ", " : ""));
    if (!span_equals(key, "thread") && !span_equals(key, "thread_name") &&
        !span_equals(key, "thread name")) {
        append_label_part(labels, key);
        append_label_part(labels, span_of("="));
    }
    append_label_part(labels, value);
}

static bool read_label(Pprof *reader, const Pprof__Label *label, Labeled *labeled, Error *error) {
    Span key;
    Span text;
    if (!pprof_string(reader, label->key, &key, error) ||
        !pprof_string(reader, label->str, &text, error)) {
        return false;
    }
    if (label->str) {
        if (!span_equals(key, "layer") || !import_layer_named(text, &labeled->layer)) {
            append_label(&reader->labels, key, text);
        }
    } else if (span_equals(key, "pid")) {
        labeled->thread.pid = (uint32_t)label->num;
    } else if (span_equals(key, "tid") || span_equals(key, "thread_id") ||
               span_equals(key, "thread id")) {
        labeled->thread.tid = (uint32_t)label->num;
    } else if (!span_find(key, "timestamp")) {
        char number[sizeof "-9223372036854775808"];
        snprintf(number, sizeof number, "%" PRId64, label->num);
        append_label(&reader->labels, key, span_of(number));
    }
    return true;
}

static bool read_labels(Pprof *reader, const Pprof__Sample *sample, Labeled *labeled,
                        Error *error) {
    *labeled = (Labeled){.layer = LAYER_COUNT};
    reader->labels.count = 0;
    for (size_t i = 0; i < sample->n_label; i++) {
        if (!read_label(reader, sample->label[i], labeled, error)) {
            return false;
        }
    }
    labeled->thread.name = profile_add_string(
        reader->import->profile, reader->labels.count ? reader->labels.items : "(no labels)");
    return true;
}

static LocationId in_layer(Import *import, LocationId id, uint32_t layer) {
    Location location = import->profile->locations.items[id];
    location.layer = layer;
    return builder_location(&import->builder, &location);
}

/* From the root, and no further than is too deep. In a loop of their own, cache misses overlap. */
static bool list_frames(Pprof *reader, const Pprof__Sample *sample, Error *error) {
    reader->path.count = 0;
    for (size_t i = sample->n_location_id; i-- > 0 && reader->path.count <= PROFILE_MAX_DEPTH;) {
        const uint64_t id = sample->location_id[i];
        uint32_t first = 0;
        if (!id_map_get(&reader->locations, id, &first)) {
            return FAIL(error, "it has no location %" PRIu64, id);
        }
        for (const LocationId *frame = &reader->frames.items[first]; *frame; frame++) {
            ARRAY_PUSH(&reader->path, *frame);
        }
    }
    return true;
}

static bool read_stack(Pprof *reader, const Pprof__Sample *sample, uint32_t layer, StackId *stack,
                       Error *error) {
    if (!list_frames(reader, sample, error)) {
        return false;
    }
    if (layer < LAYER_COUNT && reader->path.count > 0) {
        *ARRAY_LAST(&reader->path) = in_layer(reader->import, *ARRAY_LAST(&reader->path), layer);
    }
    ARRAY_EACH(frame, &reader->path) {
        if (!import_push_id(reader->import, stack, *frame, error)) {
            return false;
        }
    }
    reader->frames_read += reader->path.count;
    *stack = import_rooted(reader->import, *stack);
    return reader->frames_read <= MAX_FRAMES ||
           FAIL(error, "its samples have more frames than the limit of %d", MAX_FRAMES);
}

static bool read_values(Pprof *reader, const Pprof__Sample *sample, Entry entry, Error *error) {
    if (reader->counting_type) {
        const int64_t count = sample->value[reader->counting_type - 1];
        entry.samples = count > 0 && count <= UINT32_MAX ? (uint32_t)count : 0;
    }
    for (size_t i = 0; i < sample->n_value; i++) {
        const PprofSampleType *type = &reader->types.items[i];
        entry.value = sample->value[i];
        /* In the difference of two heap profiles, what is in use can fall. */
        if (entry.value < 0 && type->dataset > 0) {
            reader->has_negative_values = true;
        } else if (!import_scale(&entry.value, type->unit.scale, error) ||
                   !import_entry(reader->import, type->dataset, entry, error)) {
            return false;
        }
    }
    return true;
}

static bool read_sample(Pprof *reader, const void *message, Error *error) {
    const Pprof__Sample *sample = message;
    Labeled labeled;
    Entry entry = {0};
    if (sample->n_value != reader->types.count) {
        return FAIL(error, "a sample has %zu values, for %zu types", sample->n_value,
                    reader->types.count);
    }
    if (!read_labels(reader, sample, &labeled, error) ||
        !read_stack(reader, sample, labeled.layer, &entry.stack, error)) {
        return false;
    }
    entry.thread =
        import_thread(reader->import, labeled.thread.pid, labeled.thread.tid, labeled.thread.name);
    return read_values(reader, sample, entry, error);
}

/* Two types may share a name, and then the later one's number tells them apart. */
static bool add_dataset(Pprof *reader, PprofSampleType *type, Error *error) {
    const size_t known = reader->import->profile->datasets.count;
    const Span name = span_is_empty(type->name) ? span_of("value") : type->name;
    OWNED_STRING numbered = memory_format("%.*s#%zu", SPAN_EXCERPT(name), known + 1);
    return import_dataset(reader->import, name, type->unit.name, &type->dataset, error) &&
           (type->dataset == known || import_dataset(reader->import, span_of(numbered),
                                                     type->unit.name, &type->dataset, error));
}

/* The default comes first. */
static bool add_datasets(Pprof *reader, Error *error) {
    Span wanted;
    if (reader->types.count == 0) {
        return FAIL(error, "is malformed: it has no sample type");
    }
    PprofSampleType *first = ARRAY_LAST(&reader->types);
    bool is_added = pprof_string(reader, (int64_t)reader->default_type, &wanted, error);
    ARRAY_EACH(type, &reader->types) {
        if (is_added && span_same(type->name, wanted)) {
            first = type;
        }
    }
    is_added = is_added && add_dataset(reader, first, error);
    ARRAY_EACH(type, &reader->types)
        is_added = is_added && (type == first || add_dataset(reader, type, error));
    return is_added || FAIL(error, "is malformed in its sample types: %s", error->message);
}

static bool read_plain_fields(Pprof *reader, const Bytes *contents, Error *error) {
    Recording *recording = &reader->import->profile->recording;
    for (PprofField field = {0}; field.end < contents->count;) {
        if (!pprof_next_field(contents, &field, error)) {
            return false;
        }
        const int64_t time = field.value <= INT64_MAX ? (int64_t)field.value : 0;
        if (field.number == PPROF_STRING) {
            ARRAY_PUSH(&reader->strings, field.bytes);
        }
        recording->start_time = field.number == PPROF_TIME ? time : recording->start_time;
        recording->duration = field.number == PPROF_DURATION ? time : recording->duration;
        reader->default_type =
            field.number == PPROF_DEFAULT_SAMPLE_TYPE ? field.value : reader->default_type;
    }
    return reader->strings.count > 0 ||
           FAIL(error, "is cut short at offset %zu: it has no strings", contents->count);
}

static bool read_messages(Pprof *reader, const Bytes *contents, PprofFieldNumber number,
                          PprofMessageReader *read, Error *error) {
    const ProtobufCFieldDescriptor *kind =
        protobuf_c_message_descriptor_get_field(&pprof__profile__descriptor, number);
    for (PprofField field = {0};
         field.end < contents->count && pprof_next_field(contents, &field, error);) {
        if (field.number != number) {
            continue;
        }
        progress_advance(number == PPROF_SAMPLE ? field.offset : 0);
        ProtobufCMessage *message = protobuf_c_message_unpack(
            kind->descriptor, NULL, span_size(field.bytes), (const uint8_t *)field.bytes.start);
        const bool is_read = message ? read(reader, message, error)
                                     : FAIL(error, "a %s cannot be decoded", kind->name);
        protobuf_c_message_free_unpacked(message, NULL);
        if (!is_read) {
            return FAIL(error, "is malformed at offset %zu: %s", field.offset, error->message);
        }
    }
    return true;
}

bool pprof_import(const Bytes *contents, Import *import, Error *error) {
    Pprof reader;
    pprof_init(&reader, import);
    const bool is_read =
        read_plain_fields(&reader, contents, error) &&
        read_messages(&reader, contents, PPROF_SAMPLE_TYPE, pprof_read_sample_type, error) &&
        add_datasets(&reader, error) &&
        read_messages(&reader, contents, PPROF_MAPPING, pprof_read_mapping, error) &&
        read_messages(&reader, contents, PPROF_FUNCTION, pprof_read_function, error) &&
        read_messages(&reader, contents, PPROF_LOCATION, pprof_read_location, error) &&
        read_messages(&reader, contents, PPROF_SAMPLE, read_sample, error);
    if (reader.has_negative_values) {
        import_warn(import,
                    "Negative values, which the default metric has none of, count as zero.");
    }
    pprof_free(&reader);
    return is_read;
}
