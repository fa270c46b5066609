/* All generated code that there has been, and when it came, moved and went. */
#pragma once

#include "base/array.h"
#include "wire/wire.h"

/* Where two of these speak of one address, the first is believed. */
typedef enum CodeSource { BY_RUNTIME, BY_JITDUMP, BY_PERF_MAP, CODE_SOURCE_COUNT } CodeSource;

/* From 1. */
typedef uint32_t RawCodeId;

typedef struct RawCode {
    uint64_t start; /* at first */
    uint32_t length;
    uint32_t flags; /* of SeamCodeInfo */
    CodeSource source;
    const char *name;
    const char *tier;
    /* From a runtime: its WIRE_CODE_LOAD, and what that refers to. */
    const WireRecord *record;
    WireId function;
    WireId places_blob;
    WireId bytes_blob;
    /* From a jitdump: parts of the file, or NULL. */
    const char *bytes;
    const char *line_table;
    uint32_t line_shift; /* to take off the table's addresses */
} RawCode;

/* A load if it has `code`, and otherwise a move, or with `to` at zero an unload. */
typedef struct CodeEvent {
    int64_t time;
    uint64_t from;
    uint64_t to;
    RawCodeId code;
    uint32_t order; /* of its arrival, for equal times */
    CodeSource source;
} CodeEvent;

typedef ARRAY(CodeEvent) CodeEvents;

static inline int code_event_compare(const void *left, const void *right, void *context) {
    (void)context;
    const CodeEvent *a = left;
    const CodeEvent *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

typedef struct CodeLog {
    ARRAY(RawCode) codes;
    Strings files; /* the contents that codes point into */
} CodeLog;

/* `events` are those of the code's address space. */
static inline void code_log_load(CodeLog *log, CodeEvents *events, int64_t time,
                                 const RawCode *code) {
    ARRAY_PUSH(&log->codes, *code);
    ARRAY_PUSH(events, (CodeEvent){.time = time,
                                   .to = code->start,
                                   .code = log->codes.count,
                                   .order = events->count,
                                   .source = code->source});
}

static inline void code_log_move(CodeEvents *events, CodeSource source, int64_t time, uint64_t from,
                                 uint64_t to) {
    ARRAY_PUSH(events,
               (CodeEvent){
                   .time = time, .from = from, .to = to, .order = events->count, .source = source});
}

static inline const RawCode *code_log_at(const CodeLog *log, RawCodeId id) {
    return &log->codes.items[id - 1];
}
