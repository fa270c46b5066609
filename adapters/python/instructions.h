/* Decodes bytecode as `dis` shows it: a specialized instruction is the one that it came from. */
#pragma once

#include "code.h"

enum { OPCODE_NAME_CAPACITY = 40 };

typedef enum OpcodeRole {
    ROLE_PLAIN,
    ROLE_EXTENDS, /* the next one's argument */
    ROLE_LEAVES,  /* the next one does not follow it */
    ROLE_GENERATES,
    ROLE_CALLS,
    ROLE_PREPARES_CALL /* in 3.11, where its specialized forms make the call too */
} OpcodeRole;

typedef struct Instruction {
    size_t unit;
    size_t end;        /* the unit after its caches */
    uint32_t argument; /* with what EXTENDED_ARG has added */
    OpcodeRole role;
    uint8_t opcode;
    char operand; /* see instruction_set */
} Instruction;

typedef struct Decoder {
    Stream stream;
    Instruction at;
} Decoder;

/*
 * A version's opcodes. Each is NAME:OC and then the numbers of all its forms, the plain one first.
 * C is how many units of cache follow it, if any. O says what its argument is: x nothing, i a
 * number, v a variable, f or b a jump forward or back, and n, o or p a name, above no, one or two
 * bits of flags.
 */
const char *instruction_set(uint32_t minor);

/* Call it before the rest, and again if `python` becomes another release. */
void instructions_prepare(void);

/* PyCompile_OpcodeStackEffectWithJump. */
typedef int StackEffect(int opcode, int argument, int jumps);

/* The collector cannot call Python, so its answers go into a table. Returns the table's address. */
uintptr_t instructions_tabulate_effects(StackEffect *effect);

void decoder_open(Decoder *decoder, const Code *code);

/* False at the end, and where a debugger or a JIT has hidden an opcode, and so its length. */
bool decoder_next(Decoder *decoder);

/* By how many values it deepens the stack. It is more than any stack holds if that is unknown. */
int64_t instruction_effect(const SeamMemory *memory, const Instruction *instruction, bool jumps);

void instruction_name(const Instruction *instruction, char name[OPCODE_NAME_CAPACITY]);
