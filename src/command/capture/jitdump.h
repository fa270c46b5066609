/* Reads perf's jitdump format (tools/perf/Documentation/jitdump-specification.txt in Linux). */
#pragma once

#include "base/error.h"
#include "capture/code_log.h"

/* Both clocks at one moment, for a dump whose times are the processor's ticks. */
typedef struct TickClock {
    int64_t tick;
    int64_t time;
    double tick_length;
} TickClock;

/*
 * Adds every whole record up to the first that is not, and then says what is wrong. `contents` must
 * outlast the log. The message continues a sentence that starts with the file's name.
 */
bool jitdump_read(const Bytes *contents, const TickClock *clock, CodeLog *log, CodeEvents *events,
                  Error *error);

typedef struct JitLine {
    uint32_t offset;
    uint32_t line;
    const char *file;
} JitLine;

typedef ARRAY(JitLine) JitLines;

/* By offset. The caller frees the array. */
JitLines jitdump_lines(const RawCode *code);
