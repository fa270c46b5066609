/* Checks each record of wire/wire.h, and adds it to the capture's tables. */
#include "arch/arch.h"

#include "base/clock.h"
#include "base/memory.h"
#include "capture/capture.h"
#include "capture/interleave.h"
#include "system/program_file.h"
#include "wire/code.h"
#include <stdarg.h>
#include <stdio.h>

/* No sample stands for more. It keeps the sums of a damaged recording from overflowing. */
#define LONGEST_WEIGHT (INT64_C(86400) * SECOND)

static bool is_weight(int64_t time) {
    return time >= 0 && time <= LONGEST_WEIGHT;
}

static bool add_frames(Capture *capture, WireId id, const WireSample *sample,
                       const Record *record) {
    const size_t size = wire_frames_size(sample);
    if (sample->native_count > WIRE_MAX_FRAMES || sample->script_count > WIRE_MAX_FRAMES ||
        size > record->rest_size || !is_weight(sample->weight) || sample->time < 0 ||
        (uint64_t)sample->count > UINT32_MAX) {
        return false;
    }
    const bool has_links = record->rest_size - size >= sizeof(WireLinks);
    capture_add_sample(capture, id, sample, (const WireNativeFrame *)record->rest,
                       has_links ? *(const WireLinks *)(record->rest + size) : (WireLinks){0});
    return true;
}

static bool add_sample(Capture *capture, const Record *record) {
    return add_frames(capture, 0, record->body, record);
}

static bool add_stack(Capture *capture, const Record *record) {
    const WireStack *stack = record->body;
    return stack->id && add_frames(capture, stack->id, &stack->sample, record);
}

static bool add_thread(Capture *capture, const Record *record) {
    const WireThread *thread = record->body;
    if (thread->cpu_clock < 0 || thread->cpu_clock > INT64_MAX / 2 || thread->time < 0) {
        return false;
    }
    WireThread *known = &((RawThread *)ids_put(&capture->processes.threads, thread->id))->wire;
    if (!known->id) {
        ARRAY_PUSH(&capture->processes.new_threads, thread->id);
    }
    if (thread->revision >= known->revision) {
        *known = *thread;
    }
    known->name[sizeof known->name - 1] = '\0';
    return true;
}

static bool add_thread_name(Capture *capture, const Record *record) {
    const WireThreadName *wire = record->body;
    RawThread *thread = ids_put(&capture->processes.threads, wire->thread);
    if (wire->id >= thread->name_id) {
        thread->name_id = wire->id;
        thread->name = record->strings[0];
    }
    return true;
}

static bool add_earlier_counts(Capture *capture, const Record *record) {
    const WireEarlierCounts *counts = record->body;
    const uint32_t key[] = {counts->tree, counts->node};
    *(WireEarlierCounts *)interner_put(&capture->counts_so_far, key, sizeof key) = *counts;
    return true;
}

/* Settles a node, and leaves in it only what no earlier period has had. A fact holds in each. */
static void settle_node(Capture *capture, RawTreeNode *raw, int64_t now) {
    const uint32_t key[] = {raw->tree, raw->node.id};
    const WireEarlierCounts *earlier = interner_get(&capture->counts_so_far, key, sizeof key);
    WireEarlierCounts so_far = {raw->thread, raw->tree, raw->node.id,
                                .cleared = raw->node.cleared.count};
    wire_node_settle(&raw->node, now);
    so_far.sums = raw->node.sums;
    /* A thread settles its own nodes as it ends. Only a lower count then shows a seam_clear. */
    if (earlier && raw->node.kind != WIRE_NODE_FACT && so_far.sums.count >= earlier->sums.count &&
        (so_far.cleared == earlier->cleared || !so_far.cleared)) {
        raw->earlier = raw->node.cleared = earlier->sums;
        wire_node_settle(&raw->node, now);
    }
    if (capture->adds_open_trees) {
        *(WireEarlierCounts *)interner_put(&capture->counts_so_far, key, sizeof key) = so_far;
    }
}

/* A scope that is still open ends now: its thread has just died, or the recording has ended. */
static bool add_nodes(Capture *capture, const Record *record) {
    const WireNodes *block = record->body;
    const int64_t now = wire_clock_read(
        &block->clock, capture->replayed_tick ? capture->replayed_tick : arch_ticks());
    if (block->count == 0) {
        return true;
    }
    if (block->count > record->rest_size / sizeof(WireNode) ||
        !add_thread(capture, &(Record){.body = &block->thread})) {
        return false;
    }
    for (uint32_t i = 0; i < block->count; i++) {
        RawTreeNode raw = {
            .tree = block->tree, .thread = block->thread.id, .node = wire_nodes_of(block)[i]};
        settle_node(capture, &raw, now);
        if (raw.node.function && raw.node.kind < WIRE_NODE_KIND_COUNT) {
            ARRAY_PUSH(&capture->period.tree_nodes, raw);
        }
    }
    capture->period.counted_cost =
        block->counted_cost > 0 ? block->counted_cost : capture->period.counted_cost;
    capture->period.timed_cost =
        block->timed_cost > 0 ? block->timed_cost : capture->period.timed_cost;
    return true;
}

static bool add_remainder(Capture *capture, const Record *record) {
    const WireRemainder *remainder = record->body;
    if (!is_weight(remainder->user) || !is_weight(remainder->kernel) || remainder->time < 0 ||
        remainder->cpu_clock < 0) {
        return false;
    }
    ARRAY_PUSH(&capture->processes.remainders, *remainder);
    capture_note_alive(capture, remainder->thread, remainder->time);
    return true;
}

static bool add_exit(Capture *capture, const Record *record) {
    const WireExit *exit = record->body;
    if ((exit->time | exit->cpu_time) < 0) {
        return false;
    }
    ARRAY_PUSH(&capture->processes.exits, *exit);
    return true;
}

static bool add_module(Capture *capture, const Record *record) {
    const WireModule *module = record->body;
    if (module->build_id_size > WIRE_MAX_BUILD_ID) {
        return false;
    }
    *(RawModule *)ids_put(&capture->definitions.modules, module->id) =
        (RawModule){.image = images_add(&capture->files->images, module, record->strings[0],
                                        record->strings[1]),
                    .bias = module->bias,
                    .pid = module->pid};
    return true;
}

static bool add_function(Capture *capture, const Record *record) {
    enum { NAME, PREFIX, SEPARATOR, FILE_NAME, LANGUAGE, PARAMETERS, DIRECTORY, FIRST_DIRECTORY };
    const WireFunction *wire = record->body;
    if (wire->layer > SEAM_LAYER_WAIT) {
        return false;
    }
    const char *const *strings = record->strings;
    RawFunction *function = ids_put(&capture->definitions.functions, wire->id);
    *function = (RawFunction){.wire = *wire,
                              .file = strings[FILE_NAME],
                              .language = strings[LANGUAGE],
                              .definition = {.line = wire->line,
                                             .last_line = wire->last_line,
                                             .name = strings[NAME],
                                             .prefix = strings[PREFIX],
                                             .separator = strings[SEPARATOR],
                                             .parameters = strings[PARAMETERS]}};
    if (wire->native.pc) {
        const RawFrame entry = raw_native_frame(&wire->native);
        capture_request_name(capture, &entry);
    }
    /* The script is read now, before anyone has had time to edit or delete it. */
    if (function->file[0] && !wire->source) {
        function->source =
            sources_locate(&capture->files->sources, wire->id, function->file,
                           record->strings[DIRECTORY], record->strings[FIRST_DIRECTORY]);
    }
    return true;
}

static bool add_loads(Capture *capture, const Record *record) {
    const WireLoads *wire = record->body;
    if (wire->count > WIRE_MAX_LOADS) {
        return false;
    }
    sources_add_loads(&capture->files->sources, wire, record->strings[0], record->strings + 1);
    return true;
}

static bool add_source_folder(Capture *capture, const Record *record) {
    sources_add_folder(&capture->files->sources, record->strings[0], record->strings[1]);
    return true;
}

static bool add_blob(Capture *capture, const Record *record) {
    const WireBlob *piece = record->body;
    if (piece->total_length > WIRE_MAX_BLOB || piece->length > record->rest_size ||
        (uint64_t)piece->offset + piece->length > piece->total_length) {
        return false;
    }
    RawBlob *blob = ids_put(&capture->definitions.blobs, piece->id);
    if (!blob->bytes.items) {
        blob->is_copy = piece->length < piece->total_length;
        blob->bytes = (Bytes){.items = blob->is_copy ? memory_allocate(piece->total_length, 1)
                                                     : (char *)record->rest,
                              .count = piece->total_length};
    }
    if (blob->bytes.count != piece->total_length) {
        return false;
    }
    if (blob->is_copy) {
        memcpy(blob->bytes.items + piece->offset, record->rest, piece->length);
    }
    blob->received += piece->length;
    return true;
}

static bool add_mark(Capture *capture, const Record *record) {
    const WireMark *mark = record->body;
    if (mark->layer > SEAM_LAYER_WAIT) {
        return false;
    }
    ARRAY_PUSH(&capture->definitions.marks, *mark);
    return true;
}

static bool add_symbol(Capture *capture, const Record *record) {
    const WireSymbol *wire = record->body;
    if (wire->layer > SEAM_LAYER_WAIT) {
        return false;
    }
    ARRAY_PUSH(&capture->definitions.symbols, (RawSymbol){*wire,
                                                          {.name = record->strings[0],
                                                           .prefix = record->strings[1],
                                                           .separator = record->strings[2]}});
    return true;
}

static bool add_warning(Capture *capture, const Record *record) {
    interner_add_string(&capture->period.warnings, record->strings[0]);
    return true;
}

static bool add_exec(Capture *capture, const Record *record) {
    OWNED_STRING key = memory_format("%s\n%s", record->strings[0], record->strings[1]);
    const uint32_t known = interner_count(&capture->processes.programs);
    bool *is_script = interner_put(&capture->processes.programs, key, strlen(key));
    Error ignored; /* the exec fails too, and the program will say so */
    OWNED_STRING path = interner_count(&capture->processes.programs) > known
                            ? program_find(record->strings[0], record->strings[1], &ignored)
                            : NULL;
    if (path) {
        *is_script = program_is_script(path);
    }
    ARRAY_PUSH(&capture->processes.execs,
               (RawExec){*(const WireExec *)record->body, record->strings[0], record->strings[1],
                         *is_script});
    return true;
}

static RawProcess *put_process(Capture *capture, WireId id) {
    return ids_put(&capture->processes.all, id);
}

static bool add_process(Capture *capture, const Record *record) {
    const WireProcess *process = record->body;
    if (process->forked_from >= process->id || process->time < 0) {
        return false;
    }
    put_process(capture, process->id)->wire = *process;
    WireIds *ids = interner_put(&capture->processes.by_pid, &process->pid, sizeof process->pid);
    ARRAY_PUSH(ids, process->id);
    return true;
}

static bool add_arguments(Capture *capture, const Record *record) {
    const WireArguments *arguments = record->body;
    if (arguments->size > record->rest_size ||
        (arguments->cut && arguments->size <= WIRE_ARGUMENTS_HEAD)) {
        return false;
    }
    process_table_add_arguments(&capture->processes, arguments);
    return true;
}

static bool add_walker_thread(Capture *capture, const Record *record) {
    const WireWalkerThread *wire = record->body;
    WireWalkerThread *known = &put_process(capture, wire->process)->walker_thread;
    *known = wire->id > known->id ? *wire : *known;
    return true;
}

static bool add_thread_pointer(Capture *capture, const Record *record) {
    const WireThreadPointer *wire = record->body;
    RawThread *thread = ids_put(&capture->processes.threads, wire->thread);
    thread->pointer = wire->pointer;
    thread->walkers = wire->walkers;
    return true;
}

static bool add_runtime(Capture *capture, const Record *record) {
    const WireRuntime *wire = record->body;
    put_process(capture, wire->process)->capabilities |= wire_capabilities(wire);
    ARRAY_PUSH(&capture->processes.runtimes, (RawRuntime){.wire = *wire,
                                                          .name = record->strings[0],
                                                          .version = record->strings[1],
                                                          .language = record->strings[2]});
    return true;
}

static bool add_instruction(Capture *capture, const Record *record) {
    ARRAY_PUSH(&capture->definitions.instructions,
               (RawInstruction){.wire = *(const WireInstruction *)record->body,
                                .opcode = record->strings[0],
                                .operands = record->strings[1]});
    return true;
}

static bool add_measure(Capture *capture, const Record *record) {
    return measure_log_add(&capture->period.measures, record->body, record->strings[0]);
}

static bool add_code_load(Capture *capture, const Record *record) {
    const WireCodeLoad *load = record->body;
    code_log_load(&capture->definitions.code, &put_process(capture, load->process)->code_events,
                  load->time,
                  &(RawCode){.record = record->head,
                             .start = load->start,
                             .length = load->length,
                             .flags = load->flags,
                             .source = BY_RUNTIME,
                             .name = record->strings[0],
                             .tier = record->strings[1],
                             .function = load->function,
                             .places_blob = load->places,
                             .bytes_blob = load->bytes});
    return true;
}

static bool add_code_change(Capture *capture, const Record *record) {
    const WireCodeChange *change = record->body;
    code_log_move(&put_process(capture, change->process)->code_events, BY_RUNTIME, change->time,
                  change->from, change->to);
    return true;
}

static bool add_allocation(Capture *capture, const Record *record) {
    const WireAllocation *allocation = record->body;
    if (allocation->size == 0 || allocation->interval == 0) {
        return false;
    }
    ARRAY_PUSH(&capture->period.allocations.allocations, *allocation);
    return true;
}

static bool add_free(Capture *capture, const Record *record) {
    ARRAY_PUSH(&capture->period.allocations.frees, *(const WireFree *)record->body);
    return true;
}

static bool add_earlier_periods(Capture *capture, const Record *record) {
    const WireEarlierPeriods *wire = record->body;
    if (wire->cpu_time < 0 || wire->cpu_time > INT64_MAX / 4 || wire->last_seen < 0) {
        return false;
    }
    ((RawThread *)ids_put(&capture->processes.threads, wire->thread))->earlier = *wire;
    capture_note_alive(capture, wire->thread, wire->last_seen);
    return true;
}

typedef enum Storage {
    STORED,
    STORED_UNSEARCHED, /* there are very many, and a second copy does no harm */
    DATA,              /* of a period */
    DATA_IN_TREE       /* likewise, and the spool has it from the tree of stacks, in less room */
} Storage;

static const struct {
    bool (*add)(Capture *capture, const Record *record);
    Storage storage;
} kinds[WIRE_TYPE_COUNT] = {
    [WIRE_THREAD] = {add_thread, STORED},
    [WIRE_SAMPLE] = {add_sample, DATA_IN_TREE},
    [WIRE_REMAINDER] = {add_remainder, STORED},
    [WIRE_MODULE] = {add_module, STORED},
    [WIRE_FUNCTION] = {add_function, STORED},
    [WIRE_BLOB] = {add_blob, STORED},
    [WIRE_MARK] = {add_mark, STORED},
    [WIRE_WARNING] = {add_warning, STORED},
    [WIRE_EXEC] = {add_exec, STORED},
    [WIRE_NODES] = {add_nodes, DATA},
    [WIRE_PROCESS] = {add_process, STORED},
    [WIRE_RUNTIME] = {add_runtime, STORED},
    [WIRE_INSTRUCTION] = {add_instruction, STORED_UNSEARCHED},
    [WIRE_MEASURE] = {add_measure, DATA},
    [WIRE_CODE_LOAD] = {add_code_load, STORED},
    [WIRE_CODE_CHANGE] = {add_code_change, STORED},
    [WIRE_SYMBOL] = {add_symbol, STORED},
    [WIRE_STACK] = {add_stack, DATA_IN_TREE},
    [WIRE_WALKER_THREAD] = {add_walker_thread, STORED},
    [WIRE_THREAD_POINTER] = {add_thread_pointer, STORED},
    [WIRE_SOURCE_FOLDER] = {add_source_folder, STORED},
    [WIRE_ALLOCATION] = {add_allocation, DATA},
    [WIRE_FREE] = {add_free, DATA},
    [WIRE_LOADS] = {add_loads, STORED},
    [WIRE_PROCESS_WARNING] = {add_warning, STORED},
    [WIRE_EXIT] = {add_exit, STORED},
    [WIRE_EARLIER_PERIODS] = {add_earlier_periods, STORED},
    [WIRE_EARLIER_COUNTS] = {add_earlier_counts, STORED_UNSEARCHED},
    [WIRE_ARGUMENTS] = {add_arguments, STORED},
    [WIRE_THREAD_NAME] = {add_thread_name, STORED},
    [WIRE_SCRIPT_TEXT] = {add_blob, STORED},
};

static bool add_record(Capture *capture, const WireRecord *head) {
    const Storage storage = kinds[head->type].storage;
    int64_t *is_sound = &(int64_t){0};
    if (storage == STORED || storage == STORED_UNSEARCHED) {
        const uint32_t known = interner_count(&capture->records);
        const uint32_t id = (storage == STORED ? interner_add : interner_append)(&capture->records,
                                                                                 head, head->size);
        is_sound = interner_at(&capture->records, id);
        if (id <= known) {
            return *is_sound; /* it says nothing new */
        }
        head = interner_key(&capture->records, id);
    }
    Record record;
    *is_sound = record_parse(head, &record) && kinds[head->type].add(capture, &record);
    if (*is_sound && capture->copies && storage != DATA_IN_TREE) {
        bytes_append(capture->copies, head, head->size);
    }
    return *is_sound;
}

void capture_add_records(void *context, const unsigned char *records, size_t size) {
    Capture *capture = context;
    for (size_t offset = 0; offset < size;) {
        const WireRecord *head = record_at(records + offset, size - offset);
        if (head && head->type >= WIRE_TYPE_COUNT) {
            capture->period.unknown_records++;
        } else if (!head || !add_record(capture, head)) {
            capture->period.damaged_lanes++;
            return;
        }
        offset += head->size;
    }
}

void capture_send(Capture *capture, WireType type, const void *body, size_t size,
                  const char *const *strings, size_t string_count) {
    Bytes record = {0};
    record_append(&record, type, body, size, strings, string_count);
    capture_add_records(capture, (const unsigned char *)record.items, record.count);
    ARRAY_FREE(&record);
}

void capture_warn(Capture *capture, const char *format, ...) {
    va_list values;
    char *text = NULL;
    va_start(values, format);
    OWNED_STRING warning = memory_checked(vasprintf(&text, format, values) < 0 ? NULL : text);
    va_end(values);
    capture_send(capture, WIRE_WARNING, NULL, 0, (const char *[]){warning}, 1);
}
