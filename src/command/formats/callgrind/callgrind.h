/*
 * The Callgrind format, as Valgrind's manual specifies it, and as Cachegrind, Xdebug and ruby-prof
 * write it. callgrind_header.c reads its "key: value" lines, callgrind_names.c and
 * callgrind_numbers.c the parts of the others, and callgrind.c puts those together.
 */
#pragma once

#include "formats/callgrind/call_graph.h"
#include "formats/import/line_reader.h"

enum { CALLGRIND_MAX_POSITIONS = 3 }; /* instruction, basic block and line */

typedef struct CallgrindEvent {
    size_t dataset;
    int64_t scale;
    bool is_wanted;
} CallgrindEvent;

/* What the header lines have said so far. */
typedef struct CallgrindHeader {
    Span creator;
    Span unit; /* of the first event, from "desc: Unit:" */
    uint64_t pid;
    uint64_t thread_number;
    ThreadId thread; /* zero after either changes */
    size_t position_count;
    size_t line_position; /* not below position_count if there are no lines */
    ARRAY(CallgrindEvent) events;
    size_t wanted_end;    /* no event from this one on is wanted */
    ARRAY(Span) formulas; /* such as "Sum = Ir + 10 Dr" */
    /* Of the first event in the current part. */
    int64_t summary;
    int64_t before_part; /* its dataset's total when the part began */
    bool has_summary;
    bool has_totals;
    bool has_wrong_totals;
} CallgrindHeader;

/* Decimal, or hexadecimal after "0x". */
static inline bool callgrind_take_number(Span *text, uint64_t *number) {
    return span_take(text, "0x") ? span_take_hexadecimal(text, number)
                                 : span_take_unsigned(text, number);
}

bool callgrind_read_header(CallgrindHeader *header, Import *import, Span key, Span value,
                           Error *error);

ThreadId callgrind_thread(CallgrindHeader *header, Import *import);

/* Checks that the file is whole, and adds the events that it derives from others. */
bool callgrind_finish_header(const CallgrindHeader *header, CallGraph *graph,
                             const LineReader *lines, Error *error);
