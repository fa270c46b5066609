/* A spool starts anew with each period, so it needs again what was defined in earlier ones. */
#include "base/memory.h"
#include "session/spool_file.h"
#include "wire/code.h"

#define COPY(capture, type, body, ...) \
    capture_copy(capture, type, body, sizeof *(body), (const char *[]){__VA_ARGS__})

static void copy_loads(Capture *capture, const Origin *origin, const char *path) {
    const char *strings[1 + WIRE_MAX_LOADS + 1] = {path};
    for (size_t i = 0; i < WIRE_MAX_LOADS; i++) {
        strings[1 + i] = i < origin->wire.count ? origin->directories[i] : "";
    }
    capture_copy(capture, WIRE_LOADS, &origin->wire, sizeof origin->wire, strings);
}

static void copy_function(Capture *capture, const RawFunction *function) {
    const Definition *definition = &function->definition;
    const Origin *origin = sources_origin(&capture->sources, function->wire.id);
    const bool is_guess = origin && origin->is_guess;
    if (origin && !is_guess) {
        copy_loads(capture, origin, function->file);
    }
    COPY(capture, WIRE_FUNCTION, &function->wire, definition->name, definition->prefix,
         definition->separator, function->file, function->language, definition->parameters,
         is_guess ? origin->directories[0] : "",
         is_guess ? origin->directories[origin->wire.count - 1] : "", NULL);
}

static void copy_blob(Capture *capture, WireId id, const RawBlob *blob) {
    const WireBlob head = {
        .id = id, .total_length = blob->bytes.count, .length = blob->bytes.count};
    Bytes body = {0};
    if (capture_blob(capture, id)) {
        bytes_append(&body, &head, sizeof head);
        bytes_append(&body, blob->bytes.items, blob->bytes.count);
        capture_copy(capture, WIRE_BLOB, body.items, body.count, (const char *[]){NULL});
    }
    ARRAY_FREE(&body);
}

static void copy_code_event(Capture *capture, WireId process, const CodeEvent *event) {
    if (!event->code) {
        const WireCodeChange change = {process, event->time, event->from, event->to};
        COPY(capture, WIRE_CODE_CHANGE, &change, NULL);
        return;
    }
    const RawCode *code = code_log_at(&capture->code, event->code);
    const WireCodeLoad load = {.process = process,
                               .function = code->function,
                               .places = code->places_blob,
                               .bytes = code->bytes_blob,
                               .time = event->time,
                               .start = event->to,
                               .length = code->length,
                               .flags = code->flags};
    COPY(capture, WIRE_CODE_LOAD, &load, code->name, code->tier, NULL);
}

static void copy_processes(Capture *capture) {
    INTERNER_EACH(id, &capture->processes) {
        const RawProcess *process = interner_at(&capture->processes, id);
        if (process->wire.id) {
            COPY(capture, WIRE_PROCESS, &process->wire, NULL);
            ARRAY_EACH(event, &process->code_events)
                copy_code_event(capture, process->wire.id, event);
        }
    }
    INTERNER_EACH(id, &capture->threads)
        COPY(capture, WIRE_THREAD, &((RawThread *)interner_at(&capture->threads, id))->wire, NULL);
    ARRAY_EACH(remainder, &capture->remainders)
        COPY(capture, WIRE_REMAINDER, remainder, NULL);
    ARRAY_EACH(exec, &capture->execs)
        COPY(capture, WIRE_EXEC, &exec->wire, "", interner_key(&capture->strings, exec->name),
             NULL);
    ARRAY_EACH(runtime, &capture->runtimes)
        COPY(capture, WIRE_RUNTIME, &runtime->wire, runtime->name, runtime->version,
             runtime->language, NULL);
}

static void copy_modules(Capture *capture) {
    INTERNER_EACH(id, &capture->modules) {
        const RawModule *module = interner_at(&capture->modules, id);
        WireModule wire = module->image->module;
        memcpy(&wire.id, interner_key(&capture->modules, id), sizeof wire.id);
        wire.bias = module->bias;
        wire.pid = module->pid;
        COPY(capture, WIRE_MODULE, &wire, "", module->image->path, NULL);
    }
    ARRAY_EACH(mark, &capture->marks)
        COPY(capture, WIRE_MARK, mark, NULL);
    ARRAY_EACH(symbol, &capture->symbols)
        COPY(capture, WIRE_SYMBOL, &symbol->wire, symbol->definition.name,
             symbol->definition.prefix, symbol->definition.separator, NULL);
}

void spool_copy_definitions(Capture *capture) {
    copy_processes(capture);
    copy_modules(capture);
    INTERNER_EACH(id, &capture->functions)
        copy_function(capture, interner_at(&capture->functions, id));
    INTERNER_EACH(id, &capture->blobs)
        copy_blob(capture, *(const WireId *)interner_key(&capture->blobs, id),
                  interner_at(&capture->blobs, id));
    ARRAY_EACH(raw, &capture->instructions)
        COPY(capture, WIRE_INSTRUCTION, &raw->wire, raw->opcode, raw->operands, NULL);
    INTERNER_EACH(id, &capture->sources.folders)
        capture_copy(capture, WIRE_SOURCE_FOLDER, "", 0,
                     (const char *[]){"", interner_key(&capture->sources.folders, id), NULL});
}
