#include "formats/store/columns.h"

#include "base/memory.h"
#include "profile.pb-c.h"

/* A field of a row, and the repeated field of the same name in its table's message. */
typedef struct Column {
    const char *name;
    size_t offset;
    size_t size;
    bool is_delta;
} Column;

#define PLAIN(Row, field) \
    { #field, offsetof(Row, field), sizeof(((Row *)0)->field), false }
#define DELTA(Row, field) \
    { #field, offsetof(Row, field), sizeof(((Row *)0)->field), true }

/* A blank column ends each list. */
static const Column module_columns[] = {PLAIN(Module, path), PLAIN(Module, build_id), {0}};
static const Column function_columns[] = {
    PLAIN(Function, name),      PLAIN(Function, prefix),  PLAIN(Function, separator),
    PLAIN(Function, signature), PLAIN(Function, file),    PLAIN(Function, line),
    PLAIN(Function, last_line), PLAIN(Function, variant), PLAIN(Function, module),
    PLAIN(Function, address),   PLAIN(Function, layer),   {0}};
static const Column location_columns[] = {PLAIN(Location, function),   PLAIN(Location, file),
                                          PLAIN(Location, line),       DELTA(Location, address),
                                          PLAIN(Location, bytecode),   PLAIN(Location, layer),
                                          PLAIN(Location, is_inlined), PLAIN(Location, is_internal),
                                          PLAIN(Location, code),       {0}};
static const Column code_columns[] = {DELTA(Code, address),  PLAIN(Code, size),
                                      PLAIN(Code, function), PLAIN(Code, module),
                                      PLAIN(Code, tier),     {0}};
static const Column excerpt_columns[] = {DELTA(CodeExcerpt, code),
                                         PLAIN(CodeExcerpt, offset),
                                         PLAIN(CodeExcerpt, size),
                                         DELTA(CodeExcerpt, start),
                                         {0}};
static const Column place_columns[] = {DELTA(CodeOrigin, code),
                                       DELTA(CodeOrigin, offset),
                                       DELTA(CodeOrigin, function),
                                       DELTA(CodeOrigin, file),
                                       DELTA(CodeOrigin, line),
                                       DELTA(CodeOrigin, bytecode),
                                       {0}};
static const Column target_columns[] = {
    DELTA(CodeTarget, code), DELTA(CodeTarget, offset), DELTA(CodeTarget, name), {0}};
static const Column instruction_columns[] = {
    DELTA(Instruction, function), DELTA(Instruction, offset),   DELTA(Instruction, line),
    PLAIN(Instruction, opcode),   PLAIN(Instruction, operands), {0}};
static const Column moment_columns[] = {
    DELTA(Moment, time), PLAIN(Moment, value), PLAIN(Moment, measure), PLAIN(Moment, thread), {0}};
static const Column runtime_columns[] = {
    PLAIN(Runtime, name), PLAIN(Runtime, version), PLAIN(Runtime, path), {0}};
static const Column process_columns[] = {DELTA(Process, start),      PLAIN(Process, duration),
                                         PLAIN(Process, cpu_time),   DELTA(Process, pid),
                                         DELTA(Process, parent_pid), PLAIN(Process, command),
                                         PLAIN(Process, arguments),  {0}};
static const Column balance_columns[] = {PLAIN(Balance, metric),   PLAIN(Balance, source),
                                         PLAIN(Balance, measured), PLAIN(Balance, expected),
                                         PLAIN(Balance, noise),    PLAIN(Balance, is_lower_bound),
                                         PLAIN(Balance, cause),    {0}};
static const Column stack_columns[] = {DELTA(Stack, parent), DELTA(Stack, location), {0}};
static const Column thread_columns[] = {DELTA(ProfileThread, pid),
                                        DELTA(ProfileThread, tid),
                                        PLAIN(ProfileThread, name),
                                        PLAIN(ProfileThread, kernel_name),
                                        {0}};
static const Column source_columns[] = {
    PLAIN(SourceLine, file), DELTA(SourceLine, line), DELTA(SourceLine, text), {0}};
static const Column measure_columns[] = {
    PLAIN(Measure, name),  PLAIN(Measure, kind),    PLAIN(Measure, count),
    PLAIN(Measure, total), PLAIN(Measure, largest), PLAIN(Measure, last),
    PLAIN(Measure, first), PLAIN(Measure, layer),   {0}};
static const Column entry_columns[] = {DELTA(Entry, time),    PLAIN(Entry, thread),
                                       PLAIN(Entry, stack),   PLAIN(Entry, value),
                                       PLAIN(Entry, samples), {0}};
static const Column edge_columns[] = {DELTA(Edge, site),  PLAIN(Edge, callee), PLAIN(Edge, thread),
                                      PLAIN(Edge, value), PLAIN(Edge, calls),  {0}};
static const Column total_columns[] = {
    DELTA(Total, function), PLAIN(Total, thread), PLAIN(Total, value), {0}};

/* Each table: its name, its columns, and its first row that is not blank. */
#define TABLES(X)                           \
    X(modules, module_columns, 1)           \
    X(functions, function_columns, 1)       \
    X(locations, location_columns, 1)       \
    X(stacks, stack_columns, 1)             \
    X(threads, thread_columns, 1)           \
    X(codes, code_columns, 1)               \
    X(code_excerpts, excerpt_columns, 0)    \
    X(code_places, place_columns, 0)        \
    X(code_targets, target_columns, 0)      \
    X(instructions, instruction_columns, 0) \
    X(measures, measure_columns, 0)         \
    X(moments, moment_columns, 0)           \
    X(runtimes, runtime_columns, 0)         \
    X(processes, process_columns, 0)        \
    X(balances, balance_columns, 0)         \
    X(source, source_columns, 0)

/* clang-format off */
#define RECORDING_NUMBERS(X) \
    X(start_time) X(duration) X(cpu_time) X(exit_code) X(exit_signal) X(requested_rate) X(timer) \
    X(lost_samples) X(lost_time) X(recorder_time) X(cut_samples) X(broken_samples) \
    X(counted_probe_cost) X(timed_probe_cost) X(is_unfinished) X(machine) X(peak_memory) \
    X(minor_faults) X(major_faults) X(voluntary_switches) X(forced_switches) X(origin) \
    X(directory) X(queue_ratio) X(attached_pid)
#define RECORDING_LISTS(X) X(command) X(warnings) X(labels)
/* clang-format on */

/* A repeated field, where protobuf-c keeps it in a message. */
typedef struct Repeated {
    size_t *count;
    uint64_t **values;
} Repeated;

static Repeated find_repeated(void *message, const Column *column) {
    const ProtobufCFieldDescriptor *field = protobuf_c_message_descriptor_get_field_by_name(
        ((ProtobufCMessage *)message)->descriptor, column->name);
    return (Repeated){.count = (size_t *)((char *)message + field->quantifier_offset),
                      .values = (uint64_t **)((char *)message + field->offset)};
}

static void *copy_of(const void *data, size_t size) {
    return size ? memcpy(memory_allocate(size, 1), data, size) : NULL;
}

/* Everything in a message comes from malloc, so that protobuf-c can free it. */
static void *new_message(const ProtobufCMessageDescriptor *descriptor) {
    void *message = memory_allocate(descriptor->sizeof_message, 1);
    protobuf_c_message_init(descriptor, message);
    return message;
}

static void *encode_table(const ProtobufCMessageDescriptor *descriptor, const Column *columns,
                          const void *rows, size_t row_size, size_t first, size_t count) {
    void *message = new_message(descriptor);
    bool is_blank = true;
    for (const Column *column = columns; column->name; column++) {
        const Repeated field = find_repeated(message, column);
        uint64_t previous = 0;
        *field.values = memory_allocate(count - first, sizeof **field.values);
        for (size_t row = first; row < count; row++) {
            uint64_t value = 0; /* Seam runs on little-endian processors alone */
            memcpy(&value, (const char *)rows + row * row_size + column->offset, column->size);
            (*field.values)[row - first] = value - previous;
            previous = column->is_delta ? value : 0;
            *field.count = value ? count - first : *field.count;
        }
        is_blank = is_blank && *field.count == 0;
    }
    if (is_blank) { /* columns of zeros are left out, but one must say how many rows there are */
        *find_repeated(message, columns).count = count - first;
    }
    return message;
}

static Seam__Dataset *encode_dataset(const Dataset *dataset) {
    Seam__Dataset *message =
        encode_table(&seam__dataset__descriptor, entry_columns, dataset->entries.items,
                     sizeof(Entry), 0, dataset->entries.count);
    message->metric = dataset->metric;
    message->unit = dataset->unit;
    message->shape = dataset->shape;
    if (dataset->edges.count > 0) {
        message->edges = encode_table(&seam__edges__descriptor, edge_columns, dataset->edges.items,
                                      sizeof(Edge), 0, dataset->edges.count);
    }
    if (dataset->totals.count > 0) {
        message->totals =
            encode_table(&seam__totals__descriptor, total_columns, dataset->totals.items,
                         sizeof(Total), 0, dataset->totals.count);
    }
    return message;
}

static Seam__Recording *encode_recording(const Recording *recording) {
    Seam__Recording *message = new_message(&seam__recording__descriptor);
#define COPY(list)                             \
    message->n_##list = recording->list.count; \
    message->list = copy_of(recording->list.items, recording->list.count * sizeof(StringId));
    RECORDING_LISTS(COPY)
#undef COPY
#define COPY(field) message->field = recording->field;
    RECORDING_NUMBERS(COPY)
#undef COPY
    return message;
}

Bytes columns_encode(const Profile *profile) {
    Seam__Profile *message = new_message(&seam__profile__descriptor);
    message->strings = memory_allocate(interner_count(&profile->strings), sizeof *message->strings);
    INTERNER_EACH(id, &profile->strings) {
        const char *text = profile_string(profile, id);
        message->strings[message->n_strings++] =
            (ProtobufCBinaryData){strlen(text), copy_of(text, strlen(text))};
    }
#define ENCODE(table, columns, first)                                                          \
    message->table = encode_table(&seam__##table##__descriptor, columns, profile->table.items, \
                                  sizeof *profile->table.items, first, profile->table.count);
    TABLES(ENCODE)
#undef ENCODE
    message->datasets = memory_allocate(profile->datasets.count, sizeof(Seam__Dataset *));
    ARRAY_EACH(dataset, &profile->datasets)
        message->datasets[message->n_datasets++] = encode_dataset(dataset);
    message->recording = encode_recording(&profile->recording);
    message->machine_code =
        (ProtobufCBinaryData){profile->machine_code.count,
                              copy_of(profile->machine_code.items, profile->machine_code.count)};

    Bytes encoded = {0};
    ARRAY_RESERVE(&encoded, seam__profile__get_packed_size(message));
    encoded.count = seam__profile__pack(message, (uint8_t *)encoded.items);
    seam__profile__free_unpacked(message, NULL);
    return encoded;
}

static size_t count_rows(void *message, const Column *columns) {
    size_t count = 0;
    for (const Column *column = columns; message && column->name; column++) {
        const size_t length = *find_repeated(message, column).count;
        count = MAX(count, length);
    }
    return count;
}

static bool decode_table(void *message, const Column *columns, void *rows, size_t row_size,
                         size_t count, Error *error) {
    for (const Column *column = columns; count > 0 && column->name; column++) {
        const Repeated field = find_repeated(message, column);
        uint64_t value = 0;
        if (*field.count != 0 && *field.count != count) {
            return FAIL(error, "a column \"%s\" is too short", column->name);
        }
        for (size_t row = 0; row < count; row++) {
            value = (column->is_delta ? value : 0) + (*field.count ? (*field.values)[row] : 0);
            if (column->size < sizeof value && value >> (8 * column->size) != 0) {
                return FAIL(error, "a column \"%s\" has a value out of range", column->name);
            }
            memcpy((char *)rows + row * row_size + column->offset, &value, column->size);
        }
    }
    return true;
}

/* Decodes a table into `array`, after its first `first` rows. Gives whether that worked. */
#define DECODE_TABLE(array, message, columns, first, error)                           \
    ((array)->count = (first) + count_rows(message, columns),                         \
     ARRAY_RESERVE(array, (array)->count),                                            \
     decode_table(message, columns, (array)->items + (first), sizeof *(array)->items, \
                  (array)->count - (first), error))

static void decode_recording(const Seam__Recording *message, Recording *recording) {
#define COPY(list)                                      \
    for (size_t i = 0; i < message->n_##list; i++) {    \
        ARRAY_PUSH(&recording->list, message->list[i]); \
    }
    RECORDING_LISTS(COPY)
#undef COPY
#define COPY(field) recording->field = message->field;
    RECORDING_NUMBERS(COPY)
#undef COPY
}

static bool decode_dataset(Seam__Dataset *message, Dataset *dataset, Error *error) {
    *dataset = (Dataset){.metric = message->metric, .unit = message->unit, .shape = message->shape};
    return DECODE_TABLE(&dataset->entries, message, entry_columns, 0, error) &&
           DECODE_TABLE(&dataset->edges, message->edges, edge_columns, 0, error) &&
           DECODE_TABLE(&dataset->totals, message->totals, total_columns, 0, error);
}

static bool decode_profile(const Seam__Profile *message, Profile *profile, Error *error) {
    for (size_t i = 0; i < message->n_strings; i++) {
        const ProtobufCBinaryData *text = &message->strings[i];
        if (text->len == 0 || memchr(text->data, '\0', text->len) ||
            interner_add(&profile->strings, text->data, text->len) != i + 1) {
            return FAIL(error, "string %zu is empty, repeated or holds a zero byte", i + 1);
        }
    }
    for (size_t i = 0; i < message->n_datasets; i++) {
        ARRAY_PUSH(&profile->datasets, (Dataset){0});
        if (!decode_dataset(message->datasets[i], ARRAY_LAST(&profile->datasets), error)) {
            return false;
        }
    }
    if (message->recording) {
        decode_recording(message->recording, &profile->recording);
    }
    if (message->machine_code.len > 0) {
        bytes_append(&profile->machine_code, message->machine_code.data, message->machine_code.len);
    }
#define DECODE(table, columns, first) \
    DECODE_TABLE(&profile->table, message->table, columns, first, error) &&
    return TABLES(DECODE) true;
#undef DECODE
}

bool columns_decode(const Bytes *encoded, Profile *profile, Error *error) {
    Seam__Profile *message =
        seam__profile__unpack(NULL, encoded->count, (const uint8_t *)encoded->items);
    if (!message) {
        return FAIL(error, "its contents are no profile");
    }
    const bool is_decoded = decode_profile(message, profile, error);
    seam__profile__free_unpacked(message, NULL);
    return is_decoded;
}
