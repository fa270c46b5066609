/* Lua 5.4's instructions. */
#pragma once

#include "layout.h"

/* From lopcodes.h. */
enum {
    OP_MOVE = 0,
    OP_GETUPVAL = 9,
    OP_SETUPVAL = 10,
    OP_GETTABUP = 11,
    OP_GETFIELD = 14,
    OP_SETTABUP = 15,
    OP_SETFIELD = 18,
    OP_SELF = 20,
    OP_MMBIN = 46,
    OP_MMBINK = 48, /* OP_MMBINI is between them */
    OP_JMP = 56,
    OP_CALL = 68,
    OP_CLOSURE = 79,
    OP_EXTRAARG = 82,
};

/* An instruction's fields. They overlap, and each opcode uses some. */
typedef struct Operation {
    uint32_t code;
    uint32_t a;
    uint32_t k;
    uint32_t b;
    uint32_t c;
    uint32_t bx;
    uint32_t ax;
} Operation;

static inline bool operation_read(const SeamMemory *memory, const LuaProto *proto, uint32_t offset,
                                  Operation *operation) {
    LuaInstruction word = 0;
    if (offset >= proto->code_size || !READ_AT(memory, proto->code, offset, &word)) {
        return false;
    }
    *operation = (Operation){.code = word & 0x7f,
                             .a = word >> 7 & 0xff,
                             .k = word >> 15 & 1,
                             .b = word >> 16 & 0xff,
                             .c = word >> 24,
                             .bx = word >> 15,
                             .ax = word >> 7};
    return true;
}

/* Signed fields are stored with these added. */
enum { BYTE_EXCESS = 127, BX_EXCESS = (1 << 16) - 1, AX_EXCESS = (1 << 24) - 1 };

/*
 * A letter for each operand: A, B, C, X for Bx and Y for Ax; in lower case they are signed. K is
 * the flag k, and R is C with a "k" after it if that flag makes it a constant.
 *
 * A letter for each note: the constant at B, C, R or X; the upvalue at a or b; or where a jump
 * goes, by y, forward by + or back by -, or past a loop by >.
 */
typedef struct Opcode {
    const char *name;
    const char *operands;
    const char *notes;
} Opcode;

/* NULL for a number that is no opcode. */
const Opcode *lua_opcode_find(uint32_t code);
