/* A Java method's table of line numbers. Every line is zero if it was compiled without one. */
#pragma once

#include "kit/byte_stream.h"
#include "method.h"
#include "numbers.h"

/* An entry of the table. */
typedef struct JvmLineReader {
    const Vm *vm;
    ByteStream stream;
    uint32_t offset;
    uint32_t line;
} JvmLineReader;

/* Gives the lines of rising offsets in one pass, if the table is in order as javac's are. */
typedef struct JvmLines {
    const JvmMethod *method;
    bool is_in_order;
    bool has_next;
    JvmLineReader next;
    uint32_t line;
} JvmLines;

uint32_t hotspot_line_at(const JvmMethod *method, uint32_t offset);
void hotspot_line_range(const JvmMethod *method, uint32_t *first, uint32_t *last);

JvmLines hotspot_lines_open(const JvmMethod *method);
uint32_t hotspot_lines_advance(JvmLines *lines, uint32_t offset);
