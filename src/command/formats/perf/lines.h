/* The kinds of line that `perf script` prints. Which fields they have depends on its options. */
#pragma once

#include "base/span.h"

enum { PERF_LONGEST_COMMAND = 15 }; /* that a thread can give itself */

/* "iperf 27409/28744 [000] 441995.133575: 250000 cpu-clock: REST" */
typedef struct PerfHeader {
    Span command;
    uint32_t pid;
    uint32_t tid;
    int64_t time;
    int64_t period; /* zero if it is not given */
    Span event;     /* may be empty */
    Span rest;      /* a tracepoint's fields, or the one frame of a sample with no call chain */
    bool has_time;
} PerfHeader;

bool perf_parse_header(Span line, PerfHeader *header);

/* "414297 main+0x277 (/usr/bin/go)" */
typedef struct PerfFrame {
    uint64_t address;
    Span symbol;
    Span module; /* may be empty */
    bool is_inlined;
} PerfFrame;

bool perf_parse_frame(Span line, PerfFrame *frame);

/* "  parse.c:12", which follows its frame. The line is zero if there is none. */
typedef struct PerfSource {
    Span file;
    uint32_t line;
    bool is_inlined;
} PerfSource;

PerfSource perf_parse_source(Span line);
