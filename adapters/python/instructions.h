/* Decodes bytecode as `dis` shows it: a specialized instruction is the one that it came from. */
#pragma once

#include "kit/byte_stream.h"
#include "objects.h"

enum { OPCODE_NAME_CAPACITY = 40 };

typedef enum OpcodeRole {
    ROLE_PLAIN,
    ROLE_EXTENDS, /* the next one's argument */
    ROLE_LEAVES,  /* the next one does not follow it */
    ROLE_GENERATES,
    ROLE_STARTS, /* a generator of 3.10, and takes what is first sent to it */
    ROLE_CALLS,
    ROLE_PREPARES_CALL /* in 3.11, where its specialized forms make the call too */
} OpcodeRole;

typedef struct Instruction {
    size_t unit;
    size_t end;        /* the unit after its caches */
    uint32_t argument; /* with what EXTENDED_ARG has added */
    OpcodeRole role;
    uint8_t opcode;
    char operand; /* see instruction_sets.h */
} Instruction;

static inline bool python_instruction_is_jump(const Instruction *at) {
    return at->operand == 'a' || at->operand == 'b' || at->operand == 'f';
}

/* The unit that a jump leads to. */
static inline int64_t python_instruction_target(const Instruction *at) {
    const int64_t distance = at->operand == 'b' ? -(int64_t)at->argument : at->argument;
    return (at->operand == 'a' ? 0 : (int64_t)at->end) + distance;
}

typedef struct Decoder {
    ByteStream stream;
    const Opcode *opcodes;
    Instruction at;
} Decoder;

/* Fills in the opcodes of its release. Call it before the rest. */
void python_prepare_opcodes(Python *python);

/* PyCompile_OpcodeStackEffectWithJump. */
typedef int StackEffect(int opcode, int argument, int jumps);

/* The collector cannot call Python, so its answers go into a table. Returns the table's address. */
uintptr_t python_tabulate_effects(const Python *python, StackEffect *effect);

void python_decoder_open(Decoder *decoder, const Code *code);

/* False at the end, and where a debugger or a JIT has hidden an opcode, and so its length. */
bool python_decoder_next(Decoder *decoder);

/* By how many values it deepens the stack. It is more than any stack holds if that is unknown. */
int64_t python_instruction_effect(const Vm *vm, const Instruction *instruction, bool jumps);

void python_instruction_name(const Vm *vm, const Instruction *instruction,
                             char name[OPCODE_NAME_CAPACITY]);
