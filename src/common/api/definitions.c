#include "api/definitions.h"

#include "api/host.h"

static SeamFunction define(const SeamFunctionInfo *info, WireFunction function) {
    function.id = host_new_id();
    function.source = info->source;
    function.line = info->line;
    function.last_line = info->last_line;
    function.variant = info->variant;
    function.native = (WireNativeFrame){.pc = info->native, .module = host_module(info->native)};
    const bool is_relative = info->file && info->file[0] != '/';
    const char *strings[] = {info->name,
                             info->prefix,
                             info->separator,
                             info->file,
                             info->language,
                             info->parameters,
                             is_relative ? host_working_directory : NULL,
                             is_relative ? host_first_directory : NULL};
    const size_t count = sizeof strings / sizeof *strings;
    if (!host_send_loads(info, function.id)) {
        return 0;
    }
    /* seam_report needs the names too. A program that has an adapter does not call it. */
    if (!info->language) {
        host_keep(WIRE_FUNCTION, &function, sizeof function, strings, count);
    }
    return host_send(WIRE_FUNCTION, &function, sizeof function, strings, count) ? function.id : 0;
}

SeamFunction seam_function_define(const SeamFunctionInfo *info) {
    SeamFunctionInfo given;
    COPY_SIZED(&given, info);
    return host_accepts_function(&given)
               ? define(&given, (WireFunction){.is_cached = given.is_cached})
               : 0;
}

SeamFunction definitions_add_scope(const char *name, const char *file, uint32_t line,
                                   SeamLayer layer) {
    return define(&(SeamFunctionInfo){.name = name, .file = file, .line = line},
                  (WireFunction){.is_scope = true, .layer = layer});
}

bool seam_file_is_ambiguous(const char *file) {
    return load_table_is_ambiguous(host_loads(), file);
}

/* `mark` is NULL, or is put before the rest. */
static WireId send_blob(WireType type, const char *mark, const SeamMemory *memory,
                        uintptr_t address, size_t length) {
    enum { PIECE_SIZE = WIRE_LANE_SIZE / 4 };
    const size_t start = mark ? WIRE_TEXT_MARK_SIZE : 0;
    if (length == 0 || length > WIRE_MAX_BLOB - start) {
        return 0;
    }
    WireBlob piece = {.id = host_new_id(), .total_length = start + length, .length = start};
    if (mark && !host_send_piece(type, &piece, host_callers_memory(), (uintptr_t)mark)) {
        return 0;
    }
    for (size_t done = 0; done < length; done += piece.length) {
        piece.offset = start + done;
        piece.length = length - done < PIECE_SIZE ? length - done : PIECE_SIZE;
        if (!host_send_piece(type, &piece, memory, address + done)) {
            return 0;
        }
    }
    return piece.id;
}

WireId definitions_add_blob(const SeamMemory *memory, uintptr_t address, size_t length) {
    return send_blob(WIRE_BLOB, NULL, memory, address, length);
}

SeamSource seam_source_define(const char *text, size_t length) {
    return length <= WIRE_MAX_SOURCE
               ? send_blob(WIRE_SCRIPT_TEXT, NULL, host_memory(), (uintptr_t)text, length)
               : 0;
}

SeamSource seam_source_define_units(const void *text, size_t count, size_t width) {
    return count <= WIRE_MAX_SOURCE
               ? send_blob(WIRE_SCRIPT_TEXT, width == 1 ? WIRE_TEXT_IN_LATIN1 : WIRE_TEXT_IN_UTF16,
                           host_memory(), (uintptr_t)text, count * width)
               : 0;
}

void seam_source_folder(const char *path) {
    const char *strings[] = {host_working_directory, path};
    host_send(WIRE_SOURCE_FOLDER, NULL, 0, strings, 2);
}

bool seam_instruction_define(const SeamInstruction *instruction) {
    SeamInstruction given;
    COPY_SIZED(&given, instruction);
    const WireInstruction wire = {given.function, given.offset, given.line};
    const char *strings[] = {given.opcode, given.operands};
    return host_send(WIRE_INSTRUCTION, &wire, sizeof wire, strings, 2);
}

SeamRuntimeInfo definitions_add_runtime(const SeamRuntimeInfo *info) {
    SeamRuntimeInfo given;
    COPY_SIZED(&given, info);
    given.capabilities |= given.is_shell ? SEAM_SHELL : 0;
    if (given.name || given.capabilities) {
        const WireRuntime wire = {.id = host_new_id(),
                                  .module = host_module(given.address),
                                  .process = host_process(),
                                  .capabilities = given.capabilities};
        const char *strings[] = {given.name, given.version, given.language};
        host_send(WIRE_RUNTIME, &wire, sizeof wire, strings, 3);
    }
    return given;
}

void seam_code_mark(uintptr_t start, uintptr_t end, SeamLayer layer) {
    const WireMark mark = {
        .module = host_module(start), .layer = layer, .start = start, .end = end};
    host_send(WIRE_MARK, &mark, sizeof mark, NULL, 0);
}

bool seam_symbol_define(const SeamSymbol *symbol) {
    SeamSymbol given;
    COPY_SIZED(&given, symbol);
    const WireSymbol wire = {.module = host_module(given.start),
                             .layer = given.role.layer,
                             .is_builtin = given.role.is_builtin,
                             .start = given.start};
    const char *strings[] = {given.name, given.prefix, given.separator};
    return host_send(WIRE_SYMBOL, &wire, sizeof wire, strings, 3);
}
