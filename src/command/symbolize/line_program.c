/* Section 6.2.5 of DWARF 5 has the opcodes. */
#include "symbolize/line_program.h"

#include <dwarf.h>

enum { ROWS_PER_CHECKPOINT = 64, LAST_OPCODE = 255 };

typedef enum Event { NO_ROW, ROW, END_OF_SEQUENCE, END_OF_PROGRAM } Event;

static const LineRow FIRST_ROW = {.file = 1, .line = 1};

static Event run_extended(DwarfReader *reader, LineRow *row) {
    DwarfReader operation = {.rest = dwarf_reader_take(reader, dwarf_reader_unsigned(reader))};
    const uint64_t opcode = dwarf_reader_fixed(&operation, 1);
    if (opcode == DW_LNE_set_address) {
        row->address = dwarf_reader_fixed(&operation, span_size(operation.rest));
    }
    return opcode == DW_LNE_end_sequence ? END_OF_SEQUENCE : NO_ROW;
}

static inline Event run_standard(const LineProgram *program, uint8_t opcode, DwarfReader *reader,
                                 LineRow *row) {
    const size_t last_special = LAST_OPCODE - span_size(program->operand_counts) - 1;
    switch (opcode) {
    case DW_LNS_copy:
        return ROW;
    case DW_LNS_advance_pc:
        row->address += dwarf_reader_unsigned(reader) * program->instruction_size;
        break;
    case DW_LNS_advance_line:
        row->line += (uint32_t)dwarf_reader_leb128(reader, true);
        break;
    case DW_LNS_set_file:
        row->file = (uint32_t)dwarf_reader_unsigned(reader);
        break;
    case DW_LNS_const_add_pc:
        row->address += last_special / program->line_range * program->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += dwarf_reader_fixed(reader, 2);
        break;
    default:
        for (int left = (uint8_t)program->operand_counts.start[opcode - 1]; left > 0; left--) {
            dwarf_reader_unsigned(reader);
        }
    }
    return NO_ROW;
}

static inline Event run_to_row(const LineProgram *program, DwarfReader *reader, LineRow *row) {
    const unsigned first_special = span_size(program->operand_counts) + 1;
    Event event = NO_ROW;
    while (event == NO_ROW && !span_is_empty(reader->rest)) {
        const uint8_t opcode = (uint8_t)*reader->rest.start++;
        if (opcode >= first_special) {
            const unsigned step = opcode - first_special;
            row->address += step / program->line_range * program->instruction_size;
            row->line += program->line_base + step % program->line_range;
            return ROW;
        }
        event = opcode ? run_standard(program, opcode, reader, row) : run_extended(reader, row);
    }
    return event == NO_ROW ? END_OF_PROGRAM : event;
}

/* Returns false at the end of the program. */
static bool index_sequence(LineProgram *program, DwarfReader *reader) {
    const size_t first = program->checkpoints.count;
    LineRow row = FIRST_ROW;
    Event event = NO_ROW;
    for (uint64_t count = 0, last = 0; (event = run_to_row(program, reader, &row)) == ROW;
         last = row.address) {
        if (count++ % ROWS_PER_CHECKPOINT == 0 || row.address < last) {
            ARRAY_PUSH(&program->checkpoints, (LineCheckpoint){row, reader->rest.start});
        }
    }
    /* Linkers leave the code that they drop at an address next to zero, on either side. */
    const bool is_dropped =
        program->checkpoints.count > first && program->checkpoints.items[first].row.address + 2 < 4;
    /* A checkpoint that covers no code would hide the sequence that starts at its address. */
    while (program->checkpoints.count > first &&
           (is_dropped || ARRAY_LAST(&program->checkpoints)->row.address == row.address)) {
        program->checkpoints.count--;
    }
    return event != END_OF_PROGRAM;
}

static int compare_checkpoints(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const LineCheckpoint *)left)->row.address,
                   ((const LineCheckpoint *)right)->row.address);
}

static void index_program(LineProgram *program) {
    DwarfReader reader = {.rest = program->opcodes};
    while (index_sequence(program, &reader)) {
    }
    ARRAY_SORT(&program->checkpoints, compare_checkpoints, NULL);
    program->is_indexed = true;
}

LineRow line_program_find(LineProgram *program, uint64_t address) {
    if (!program->is_indexed) {
        index_program(program);
    }
    const LineCheckpoint *checkpoint = ARRAY_LAST_UP_TO(
        &program->checkpoints, &(LineCheckpoint){.row.address = address}, compare_checkpoints);
    if (!checkpoint) {
        return (LineRow){0};
    }
    DwarfReader reader = {.rest = {checkpoint->next, program->opcodes.end}};
    for (LineRow next = checkpoint->row;;) {
        const LineRow row = next;
        const Event event = run_to_row(program, &reader, &next);
        if (next.address > address || next.address < row.address) {
            return row;
        }
        if (event != ROW) {
            return (LineRow){0};
        }
    }
}

void line_program_free(LineProgram *program) {
    ARRAY_FREE(&program->checkpoints);
}
