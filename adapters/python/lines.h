/* A code object's table of locations, in the format of CPython's InternalDocs/code_objects.md. */
#pragma once

#include "kit/byte_stream.h"
#include "objects.h"

typedef struct Lines {
    ByteStream stream;
    size_t end;         /* the unit after the latest entry's */
    uint32_t line;      /* from which the next entry counts */
    uint32_t last_line; /* the highest that any entry has reached */
    bool has_line;
    bool has_pairs; /* the older format of 3.10 */
} Lines;

void python_lines_open(Lines *lines, const Code *code);

/* A unit's line, or zero if it has none. Ask in rising order. */
uint32_t python_lines_find(Lines *lines, size_t unit);

uint32_t python_lines_last(const Code *code);
