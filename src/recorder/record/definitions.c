#include "record/definitions.h"

#include <limits.h>
#include <string.h>

#include "record/channel.h"
#include "record/modules.h"
#include "record/process.h"
#include "record/script_loads.h"
#include "record/signals.h"

static LARGE char first_directory[PATH_MAX];
static uintptr_t script_opener;

void definitions_start(void) {
    SYSCALL(getcwd, (long)first_directory, sizeof first_directory);
}

static SeamFunction define(const SeamFunctionInfo *info, WireFunction function) {
    function.id = channel_new_id();
    function.source = info->source;
    function.line = info->line;
    function.last_line = info->last_line;
    function.variant = info->variant;
    function.native = modules_locate_function(info->native);
    const bool is_relative = info->file && info->file[0] != '/';
    const char *strings[] = {info->name,
                             info->prefix,
                             info->separator,
                             info->file,
                             info->language,
                             info->parameters,
                             is_relative ? channel_working_directory : NULL,
                             is_relative ? first_directory : NULL};
    const size_t count = sizeof strings / sizeof *strings;
    if (!loads_send(info, function.id)) {
        return 0;
    }
    /* seam_report needs the names too. A program that has an adapter does not call it. */
    if (channel_is_shared() && !info->language) {
        channel_keep(WIRE_FUNCTION, &function, sizeof function, strings, count);
    }
    return channel_send(WIRE_FUNCTION, &function, sizeof function, strings, count) ? function.id
                                                                                   : 0;
}

SeamFunction seam_function_define(const SeamFunctionInfo *info) {
    SeamFunctionInfo given;
    COPY_SIZED(&given, info);
    return define(&given, (WireFunction){0});
}

SeamFunction definitions_add_scope(const char *name, const char *file, uint32_t line,
                                   SeamLayer layer) {
    return define(&(SeamFunctionInfo){.name = name, .file = file, .line = line},
                  (WireFunction){.is_scope = true, .layer = layer});
}

WireId definitions_add_blob(const void *bytes, size_t length) {
    enum { PIECE_SIZE = WIRE_LANE_SIZE / 4 };
    if (length == 0 || length > WIRE_MAX_BLOB) {
        return 0;
    }
    const SeamMemory *memory = signals_current_memory();
    WireBlob blob = {.id = channel_new_id(), .total_length = length};
    for (; blob.offset < length; blob.offset += blob.length) {
        blob.length = length - blob.offset < PIECE_SIZE ? length - blob.offset : PIECE_SIZE;
        Draft draft;
        WireBlob *piece = channel_begin(&draft, WIRE_BLOB, sizeof blob + blob.length);
        if (!piece) {
            return 0;
        }
        const bool was_read =
            memory->read(memory, (uintptr_t)bytes + blob.offset, piece + 1, blob.length);
        *piece = was_read ? blob : (WireBlob){0};
        channel_commit(&draft);
        if (!was_read) {
            return 0;
        }
    }
    return blob.id;
}

SeamSource seam_source_define(const char *text, size_t length) {
    return length <= WIRE_MAX_SOURCE ? definitions_add_blob(text, length) : 0;
}

void seam_source_folder(const char *path) {
    const char *strings[] = {channel_working_directory, path};
    channel_send(WIRE_SOURCE_FOLDER, NULL, 0, strings, 2);
}

bool seam_instruction_define(const SeamInstruction *instruction) {
    SeamInstruction given;
    COPY_SIZED(&given, instruction);
    const WireInstruction wire = {given.function, given.offset, given.line};
    const char *strings[] = {given.opcode, given.operands};
    return channel_send(WIRE_INSTRUCTION, &wire, sizeof wire, strings, 2);
}

void definitions_add_runtime(const SeamRuntimeInfo *info) {
    const WireRuntime wire = {channel_new_id(), modules_locate_function(info->address).module,
                              process_id(), info->is_shell};
    const char *strings[] = {info->name, info->version, info->language};
    channel_send(WIRE_RUNTIME, &wire, sizeof wire, strings, 3);
    script_opener = info->opens_scripts ? info->address : script_opener;
}

uintptr_t definitions_script_opener(void) {
    return script_opener;
}

void seam_code_mark(uintptr_t start, uintptr_t end, SeamLayer layer) {
    const WireMark mark = {.module = modules_locate_function(start).module,
                           .layer = layer,
                           .start = start,
                           .end = end};
    channel_send(WIRE_MARK, &mark, sizeof mark, NULL, 0);
}

bool seam_symbol_define(const SeamSymbol *symbol) {
    SeamSymbol given;
    COPY_SIZED(&given, symbol);
    const WireSymbol wire = {.module = modules_locate_function(given.start).module,
                             .layer = given.role.layer,
                             .is_builtin = given.role.is_builtin,
                             .start = given.start};
    const char *strings[] = {given.name, given.prefix, given.separator};
    return channel_send(WIRE_SYMBOL, &wire, sizeof wire, strings, 3);
}

void seam_warn(const char *message) {
    channel_keep(WIRE_WARNING, NULL, 0, &message, 1); /* for seam_report and seam_save */
    if (channel_is_shared()) {
        const WireProcessWarning wire = {process_id()};
        channel_send(WIRE_PROCESS_WARNING, &wire, sizeof wire, &message, 1);
    }
}

bool seam_wants_calls(void) {
    return channel_header()->wants_calls;
}
