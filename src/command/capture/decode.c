/* Checks each record of wire/wire.h, and files it in the capture. */
#include "arch/arch.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "capture/capture.h"
#include "system/program_file.h"
#include "wire/code.h"

/* No sample stands for more. It keeps the sums of a damaged recording from overflowing. */
#define LONGEST_WEIGHT (INT64_C(86400) * SECOND)

enum { MAX_STRINGS = 8 };

/* A record whose struct and strings are known to lie within it. */
typedef struct Record {
    const void *body;
    const unsigned char *rest; /* what follows the struct */
    size_t rest_size;
    const char *strings[MAX_STRINGS];
} Record;

static bool is_weight(int64_t time) {
    return time >= 0 && time <= LONGEST_WEIGHT;
}

static const char *keep(Capture *capture, const char *text) {
    return interner_key(&capture->strings, interner_add_string(&capture->strings, text));
}

static bool add_frames(Capture *capture, WireId id, const WireSample *sample,
                       const Record *record) {
    if (sample->native_count > WIRE_MAX_FRAMES || sample->script_count > WIRE_MAX_FRAMES ||
        sample->native_count * sizeof(WireNativeFrame) +
                sample->script_count * sizeof(WireScriptFrame) >
            record->rest_size ||
        !is_weight(sample->weight) || sample->time < 0 || (uint64_t)sample->count > UINT32_MAX) {
        return false;
    }
    capture_add_sample(capture, id, sample, (const WireNativeFrame *)record->rest);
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
    WireThread *known =
        &((RawThread *)interner_put(&capture->threads, &thread->id, sizeof thread->id))->wire;
    if (!known->id) {
        ARRAY_PUSH(&capture->new_threads, thread->id);
    }
    if (thread->revision >= known->revision) {
        *known = *thread;
    }
    known->name[sizeof known->name - 1] = '\0';
    return true;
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
        wire_node_settle(&raw.node, now);
        if (raw.node.function && raw.node.kind < WIRE_NODE_KIND_COUNT) {
            ARRAY_PUSH(&capture->tree_nodes, raw);
        }
    }
    capture->counted_cost = block->counted_cost > 0 ? block->counted_cost : capture->counted_cost;
    capture->timed_cost = block->timed_cost > 0 ? block->timed_cost : capture->timed_cost;
    return true;
}

static bool add_remainder(Capture *capture, const Record *record) {
    const WireRemainder *remainder = record->body;
    if (!is_weight(remainder->user) || !is_weight(remainder->kernel) || remainder->time < 0 ||
        remainder->cpu_clock < 0) {
        return false;
    }
    ARRAY_PUSH(&capture->remainders, *remainder);
    capture_note_alive(capture, remainder->thread, remainder->time);
    return true;
}

static bool add_exit(Capture *capture, const Record *record) {
    const WireExit *exit = record->body;
    if ((exit->time | exit->cpu_time) < 0) {
        return false;
    }
    ARRAY_PUSH(&capture->exits, *exit);
    return true;
}

static bool add_module(Capture *capture, const Record *record) {
    const WireModule *module = record->body;
    if (module->build_id_size > WIRE_MAX_BUILD_ID) {
        return false;
    }
    capture_add_module(capture, module, record->strings[0], record->strings[1]);
    return true;
}

static bool add_function(Capture *capture, const Record *record) {
    enum { NAME, PREFIX, SEPARATOR, FILE_NAME, LANGUAGE, PARAMETERS, DIRECTORY, FIRST_DIRECTORY };
    const WireFunction *wire = record->body;
    if (wire->layer > SEAM_LAYER_WAIT) {
        return false;
    }
    const char *kept[DIRECTORY];
    for (int i = 0; i < DIRECTORY; i++) {
        kept[i] = keep(capture, record->strings[i]);
    }
    RawFunction *function = interner_put(&capture->functions, &wire->id, sizeof wire->id);
    *function = (RawFunction){.wire = *wire,
                              .file = kept[FILE_NAME],
                              .language = kept[LANGUAGE],
                              .definition = {.line = wire->line,
                                             .last_line = wire->last_line,
                                             .name = kept[NAME],
                                             .prefix = kept[PREFIX],
                                             .separator = kept[SEPARATOR],
                                             .parameters = kept[PARAMETERS]}};
    /* The script is read now, before anyone has had time to edit or delete it. */
    if (function->file[0] && !wire->source) {
        function->source =
            sources_locate(&capture->sources, wire->id, function->file, record->strings[DIRECTORY],
                           record->strings[FIRST_DIRECTORY]);
    }
    return true;
}

static bool add_loads(Capture *capture, const Record *record) {
    const WireLoads *wire = record->body;
    if (wire->count > WIRE_MAX_LOADS) {
        return false;
    }
    sources_add_loads(&capture->sources, wire, record->strings[0], record->strings + 1);
    return true;
}

static bool add_source_folder(Capture *capture, const Record *record) {
    sources_add_folder(&capture->sources, record->strings[0], record->strings[1]);
    return true;
}

static bool add_blob(Capture *capture, const Record *record) {
    const WireBlob *piece = record->body;
    if (piece->total_length > WIRE_MAX_BLOB || piece->length > record->rest_size ||
        (uint64_t)piece->offset + piece->length > piece->total_length) {
        return false;
    }
    RawBlob *blob = interner_put(&capture->blobs, &piece->id, sizeof piece->id);
    if (!blob->bytes.items) {
        blob->bytes =
            (Bytes){.items = memory_allocate(piece->total_length, 1), .count = piece->total_length};
    }
    if (blob->bytes.count != piece->total_length) {
        return false;
    }
    memcpy(blob->bytes.items + piece->offset, record->rest, piece->length);
    blob->received += piece->length;
    return true;
}

static bool add_mark(Capture *capture, const Record *record) {
    const WireMark *mark = record->body;
    if (mark->layer > SEAM_LAYER_WAIT) {
        return false;
    }
    ARRAY_PUSH(&capture->marks, *mark);
    return true;
}

static bool add_symbol(Capture *capture, const Record *record) {
    const WireSymbol *wire = record->body;
    if (wire->layer > SEAM_LAYER_WAIT) {
        return false;
    }
    ARRAY_PUSH(&capture->symbols, (RawSymbol){*wire,
                                              {.name = keep(capture, record->strings[0]),
                                               .prefix = keep(capture, record->strings[1]),
                                               .separator = keep(capture, record->strings[2])}});
    return true;
}

static bool add_warning(Capture *capture, const Record *record) {
    CAPTURE_WARN(capture, "%s", record->strings[0]);
    return true;
}

static bool add_process_warning(Capture *capture, const Record *record) {
    const WireProcessWarning *wire = record->body;
    capture_keep_warning(capture, record->strings[0], wire->process, 0);
    return true;
}

static bool add_exec(Capture *capture, const Record *record) {
    OWNED_STRING key = memory_format("%s\n%s", record->strings[0], record->strings[1]);
    const uint32_t known = interner_count(&capture->programs);
    bool *is_script = interner_put(&capture->programs, key, strlen(key));
    Error ignored; /* the exec fails too, and the program will say so */
    OWNED_STRING path = interner_count(&capture->programs) > known
                            ? program_find(record->strings[0], record->strings[1], &ignored)
                            : NULL;
    if (path) {
        *is_script = program_is_script(path);
    }
    ARRAY_PUSH(
        &capture->execs,
        (RawExec){.wire = *(const WireExec *)record->body,
                  .name = interner_add_string(&capture->strings, path_base(record->strings[1])),
                  .program = interner_find(&capture->programs, key, strlen(key)),
                  .is_script = *is_script});
    return true;
}

static RawProcess *put_process(Capture *capture, WireId id) {
    return interner_put(&capture->processes, &id, sizeof id);
}

static bool add_process(Capture *capture, const Record *record) {
    const WireProcess *process = record->body;
    if (process->forked_from >= process->id || process->time < 0) {
        return false;
    }
    put_process(capture, process->id)->wire = *process;
    WireIds *ids = interner_put(&capture->processes_by_pid, &process->pid, sizeof process->pid);
    ARRAY_PUSH(ids, process->id);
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
    RawThread *thread = interner_put(&capture->threads, &wire->thread, sizeof(WireId));
    thread->pointer = wire->pointer;
    thread->walkers = wire->walkers;
    return true;
}

static bool add_runtime(Capture *capture, const Record *record) {
    const WireRuntime *wire = record->body;
    put_process(capture, wire->process)->capabilities |= wire_capabilities(wire);
    ARRAY_PUSH(&capture->runtimes, (RawRuntime){.wire = *wire,
                                                .name = keep(capture, record->strings[0]),
                                                .version = keep(capture, record->strings[1]),
                                                .language = keep(capture, record->strings[2])});
    return true;
}

static bool add_instruction(Capture *capture, const Record *record) {
    ARRAY_PUSH(&capture->instructions,
               (RawInstruction){.wire = *(const WireInstruction *)record->body,
                                .opcode = keep(capture, record->strings[0]),
                                .operands = keep(capture, record->strings[1])});
    return true;
}

static bool add_measure(Capture *capture, const Record *record) {
    return measure_log_add(&capture->measures, record->body, record->strings[0]);
}

static bool add_code_load(Capture *capture, const Record *record) {
    const WireCodeLoad *load = record->body;
    code_log_load(&capture->code, &put_process(capture, load->process)->code_events, load->time,
                  &(RawCode){.start = load->start,
                             .length = load->length,
                             .flags = load->flags,
                             .source = BY_RUNTIME,
                             .name = keep(capture, record->strings[0]),
                             .tier = keep(capture, record->strings[1]),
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
    ARRAY_PUSH(&capture->allocations.allocations, *allocation);
    return true;
}

static bool add_free(Capture *capture, const Record *record) {
    ARRAY_PUSH(&capture->allocations.frees, *(const WireFree *)record->body);
    return true;
}

static const struct {
    size_t size;
    size_t string_count;
    bool (*add)(Capture *capture, const Record *record);
} kinds[WIRE_TYPE_COUNT] = {
    [WIRE_THREAD] = {sizeof(WireThread), 0, add_thread},
    [WIRE_SAMPLE] = {sizeof(WireSample), 0, add_sample},
    [WIRE_REMAINDER] = {sizeof(WireRemainder), 0, add_remainder},
    [WIRE_MODULE] = {sizeof(WireModule), 2, add_module},
    [WIRE_FUNCTION] = {sizeof(WireFunction), MAX_STRINGS, add_function},
    [WIRE_BLOB] = {sizeof(WireBlob), 0, add_blob},
    [WIRE_MARK] = {sizeof(WireMark), 0, add_mark},
    [WIRE_WARNING] = {0, 1, add_warning},
    [WIRE_EXEC] = {sizeof(WireExec), 2, add_exec},
    [WIRE_NODES] = {sizeof(WireNodes), 0, add_nodes},
    [WIRE_PROCESS] = {sizeof(WireProcess), 0, add_process},
    [WIRE_RUNTIME] = {sizeof(WireRuntime), 3, add_runtime},
    [WIRE_INSTRUCTION] = {sizeof(WireInstruction), 2, add_instruction},
    [WIRE_MEASURE] = {sizeof(WireMeasure), 1, add_measure},
    [WIRE_CODE_LOAD] = {sizeof(WireCodeLoad), 2, add_code_load},
    [WIRE_CODE_CHANGE] = {sizeof(WireCodeChange), 0, add_code_change},
    [WIRE_SYMBOL] = {sizeof(WireSymbol), 3, add_symbol},
    [WIRE_STACK] = {sizeof(WireStack), 0, add_stack},
    [WIRE_WALKER_THREAD] = {sizeof(WireWalkerThread), 0, add_walker_thread},
    [WIRE_THREAD_POINTER] = {sizeof(WireThreadPointer), 0, add_thread_pointer},
    [WIRE_SOURCE_FOLDER] = {0, 2, add_source_folder},
    [WIRE_ALLOCATION] = {sizeof(WireAllocation), 0, add_allocation},
    [WIRE_FREE] = {sizeof(WireFree), 0, add_free},
    [WIRE_LOADS] = {sizeof(WireLoads), 1 + WIRE_MAX_LOADS, add_loads},
    [WIRE_PROCESS_WARNING] = {sizeof(WireProcessWarning), 1, add_process_warning},
    [WIRE_EXIT] = {sizeof(WireExit), 0, add_exit},
};

static bool add_record(Capture *capture, const WireRecord *head, size_t available) {
    if (head->type >= WIRE_TYPE_COUNT || head->size > available ||
        head->size % WIRE_ALIGNMENT != 0 || head->size < sizeof *head + kinds[head->type].size) {
        return false;
    }
    const char *end = (const char *)head + head->size;
    const char *text = (const char *)(head + 1) + kinds[head->type].size;
    Record record = {
        .body = head + 1, .rest = (const unsigned char *)text, .rest_size = (size_t)(end - text)};
    for (size_t i = 0; i < kinds[head->type].string_count; i++) {
        record.strings[i] = text;
        text = memchr(text, '\0', (size_t)(end - text));
        if (!text) {
            return false;
        }
        text++;
    }
    if (!kinds[head->type].add(capture, &record)) {
        return false;
    }
    /* capture_add_module copies its own, since not every module comes as a record. */
    if (capture->copies && head->type != WIRE_SAMPLE && head->type != WIRE_STACK &&
        head->type != WIRE_MODULE) {
        bytes_append(capture->copies, head, head->size);
    }
    return true;
}

void capture_add_records(void *capture, const unsigned char *records, size_t size) {
    for (size_t offset = 0; offset < size;) {
        const WireRecord *head = (const WireRecord *)(records + offset);
        if (size - offset < sizeof *head || !add_record(capture, head, size - offset)) {
            ((Capture *)capture)->damaged_lanes++;
            return;
        }
        offset += head->size;
    }
}
