/* Decodes as much of an instruction as tells its length, its flow and its effect on the stack. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    X86_LONGEST = 15,
    X86_BUFFER_SIZE = 2 * X86_LONGEST + 2, /* the most prefixes, and then the longest instruction */
    /* Registers, as instructions number them. */
    X86_RSP = 4,
    X86_RBP = 5,
    X86_NO_REGISTER = 16,
    /* Opcodes after the byte 0f have this added. Those of later maps, and of VEX, are all OTHER. */
    X86_ESCAPED = 0x100,
    X86_OTHER = 0x200,
};

typedef struct X86Instruction {
    unsigned length;
    unsigned opcode;
    bool is_wide;    /* its operands have 64 bits */
    unsigned reg;    /* ModRM's field of that name, or else the register in the opcode's low bits */
    unsigned direct; /* the other operand, if that is a register */
    unsigned base;   /* or the register to which it adds `displacement` and nothing else */
    int32_t displacement;
    int32_t immediate; /* or a jump's distance */
} X86Instruction;

/* False for a trap, and for anything else after which compiled code does not go on. */
bool x86_decode(const uint8_t bytes[X86_BUFFER_SIZE], X86Instruction *instruction);
