/*
 * Finds the row for an address in a DWARF line program. Only a checkpoint is kept for every few
 * dozen rows, and a look-up runs the program from the nearest one.
 */
#pragma once

#include "base/array.h"
#include "symbolize/dwarf_reader.h"

typedef struct LineRow {
    uint64_t address;
    uint32_t file;
    uint32_t line;
} LineRow;

typedef struct LineCheckpoint {
    LineRow row;
    const char *next; /* the opcode after that row's */
} LineCheckpoint;

/* The caller fills in what the table's header says. A zeroed one has no rows. */
typedef struct LineProgram {
    Span opcodes;
    Span operand_counts; /* of the standard opcodes, from 1 on */
    uint8_t instruction_size;
    int8_t line_base;
    uint8_t line_range; /* not zero */

    bool is_indexed;
    ARRAY(LineCheckpoint) checkpoints;
} LineProgram;

/* Its line is zero if there is none. */
LineRow line_program_find(LineProgram *program, uint64_t address);

void line_program_free(LineProgram *program);
