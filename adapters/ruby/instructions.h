/* Decodes bytecode, and finds its lines. Positions count words, as Ruby's disassembler does. */
#pragma once

#include "frames.h"

typedef struct Instruction {
    uint32_t position;
    uint32_t length; /* zero if no instruction starts there */
    uint32_t opcode;
    uintptr_t handler;
} Instruction;

enum { OPCODE_NAME_CAPACITY = 64 };

/* Fills in `opcodes`, and returns where the interpreter starts; or zero. */
uintptr_t ruby_find_interpreter(const SeamModule *module, Opcodes *opcodes);

Instruction ruby_instruction_at(const Vm *vm, const Code *code, uint32_t position);

/* Copies one row of a table of strings, such as Opcodes.names. */
void ruby_opcode_text(const Vm *vm, uintptr_t texts, uintptr_t offsets, uint32_t opcode,
                      char text[OPCODE_NAME_CAPACITY]);

/*
 * The instruction that a frame is in. `native_pc` is where the interpreter is, if it is running
 * this very frame, and otherwise zero.
 */
Instruction ruby_instruction_running(const Vm *vm, const Code *code, uint32_t pc,
                                     uintptr_t native_pc);

uint32_t ruby_instruction_line(const Vm *vm, const Code *code, uint32_t position);
