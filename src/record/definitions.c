#include "record/definitions.h"

#include <limits.h>
#include <string.h>

#include "record/channel.h"
#include "record/modules.h"
#include "record/signals.h"

static char first_directory[PATH_MAX];

void definitions_start(void) {
    SYSCALL(getcwd, (long)first_directory, sizeof first_directory);
}

SeamFunction seam_function_define(const SeamFunctionInfo *info) {
    /* A caller built against an older header has a shorter struct. */
    SeamFunctionInfo given = {0};
    memcpy(&given, info, info->size < sizeof given ? info->size : sizeof given);
    const WireFunction function = {.id = channel_new_id(),
                                   .source = given.source,
                                   .line = given.line,
                                   .last_line = given.last_line,
                                   .variant = given.variant,
                                   .native = modules_locate_function(given.native)};
    const bool is_relative = given.file && given.file[0] != '/';
    const char *strings[] = {given.name,
                             given.prefix,
                             given.separator,
                             given.file,
                             given.language,
                             given.parameters,
                             is_relative ? channel_working_directory : NULL,
                             is_relative ? first_directory : NULL};
    return channel_send(WIRE_FUNCTION, &function, sizeof function, strings,
                        sizeof strings / sizeof *strings)
               ? function.id
               : 0;
}

SeamSource seam_source_define(const char *text, size_t length) {
    enum { PIECE_SIZE = WIRE_LANE_SIZE / 4 };
    if (length == 0 || length > WIRE_MAX_SOURCE) {
        return 0;
    }
    const SeamMemory *memory = signals_current_memory();
    WireSource source = {.id = channel_new_id(), .total_length = length};
    for (; source.offset < length; source.offset += source.length) {
        source.length = length - source.offset < PIECE_SIZE ? length - source.offset : PIECE_SIZE;
        Draft draft;
        WireSource *piece = channel_begin(&draft, WIRE_SOURCE, sizeof source + source.length);
        if (!piece) {
            return 0;
        }
        const bool was_read =
            memory->read(memory, (uintptr_t)text + source.offset, piece + 1, source.length);
        *piece = was_read ? source : (WireSource){0};
        channel_commit(&draft);
        if (!was_read) {
            return 0;
        }
    }
    return source.id;
}

void seam_code_mark(uintptr_t start, uintptr_t end, SeamLayer layer) {
    const WireMark mark = {.module = modules_locate_function(start).module,
                           .layer = layer,
                           .start = start,
                           .end = end};
    channel_send(WIRE_MARK, &mark, sizeof mark, NULL, 0);
}

void seam_warn(const char *message) {
    channel_send(WIRE_WARNING, NULL, 0, &message, 1);
}
