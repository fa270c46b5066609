/* Lua's instructions. They have one format up to 5.3, and another from 5.4. */
#pragma once

#include "objects.h"

/* What an instruction does, as far as the adapter cares. */
typedef enum Effect {
    DOES_OTHER,
    DOES_MOVE,
    DOES_GET_UPVALUE,
    DOES_SET_UPVALUE,
    DOES_GET_GLOBAL, /* in 5.1 */
    DOES_SET_GLOBAL,
    DOES_GET_FIELD, /* of a table in a register */
    DOES_SET_FIELD,
    DOES_GET_UPVALUE_FIELD,
    DOES_SET_UPVALUE_FIELD,
    DOES_GET_METHOD,
    DOES_METAMETHOD, /* for the arithmetic before it, if that has failed */
    DOES_JUMP,
    DOES_CALL,
    DOES_TAIL_CALL,
    DOES_CLOSURE,
    DOES_NOTHING, /* it is an operand of the one before it */
} Effect;

/*
 * A letter for each operand: A, B, C, X for Bx and Y for Ax; in lower case they are signed. V and
 * W are vB and vC. K is the flag k. Q and R are B and C where they may be a constant's number.
 *
 * A letter for each note: the constant at B, C, Q, R or X; the upvalue at a or b; or where a jump
 * goes, by x or y, forward by + or back by -, or past a loop by >.
 */
typedef struct Opcode {
    char name[16]; /* arrays, since every process would have to relocate a table of pointers */
    char operands[6];
    char notes[6];
    Effect effect;
} Opcode;

/* An instruction's fields. They overlap, and each opcode uses some. */
typedef struct Operation {
    const Opcode *opcode;
    uint32_t a;
    uint32_t b;
    uint32_t c;
    uint32_t bx;
    int32_t signed_bx;
    uint32_t ax;
    bool k;
    bool is_b_constant;
    bool is_c_constant;
} Operation;

/* Signed fields are stored with these added. */
enum { BYTE_EXCESS = 127, AX_EXCESS = (1 << 24) - 1 };

/* Fails where there is no instruction. */
bool lua_operation_read(const LuaVm *vm, const LuaProto *proto, uint32_t offset,
                        Operation *operation);

/* What the instruction before a program counter does. */
Effect lua_effect_before(const LuaVm *vm, uintptr_t pc);
