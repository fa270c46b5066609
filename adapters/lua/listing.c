#include "listing.h"

#include "common/description.h"
#include "kit/string_buffer.h"
#include "objects.h"
#include "opcodes.h"

typedef struct Lister {
    const SeamMemory *memory;
    const LuaProto *proto;
    uint32_t offset;
    Operation operation;
    StringBuffer text;
} Lister;

static void put_string(Lister *lister, uintptr_t address, const char *quote) {
    buffer_add_excerpt(&lister->text, lister->memory, lua_string_text(lister->memory, address),
                       quote);
}

static void put_constant(Lister *lister, uint32_t index) {
    LuaValue value;
    double number = 0;
    if (index >= lister->proto->constant_count ||
        !READ_AT(lister->memory, lister->proto->constants, index, &value)) {
        buffer_add(&lister->text, "?");
    } else if (value.tag & TAG_COLLECTABLE) {
        put_string(lister, value.value, "\"");
    } else if (value.tag == TYPE_INTEGER) {
        buffer_add_integer(&lister->text, (int64_t)value.value);
    } else if (value.tag == TYPE_FLOAT) {
        memcpy(&number, &value.value, sizeof number);
        buffer_add_float(&lister->text, number);
    } else {
        buffer_add(&lister->text, value.tag == TYPE_TRUE    ? "true"
                                  : value.tag == TYPE_FALSE ? "false"
                                                            : "nil");
    }
}

static void put_upvalue(Lister *lister, uint32_t index) {
    LuaUpvalue upvalue;
    const bool is_known = index < lister->proto->upvalue_count &&
                          READ_AT(lister->memory, lister->proto->upvalues, index, &upvalue);
    put_string(lister, is_known ? upvalue.name : 0, "");
}

/* The letters are those of Opcode.operands. */
static int64_t operand(const Operation *operation, char letter) {
    switch (letter) {
    case 'A':
        return operation->a;
    case 'B':
        return operation->b;
    case 'b':
        return (int64_t)operation->b - BYTE_EXCESS;
    case 'c':
        return (int64_t)operation->c - BYTE_EXCESS;
    case 'X':
        return operation->bx;
    case 'x':
        return (int64_t)operation->bx - BX_EXCESS;
    case 'Y':
        return operation->ax;
    case 'y':
        return (int64_t)operation->ax - AX_EXCESS;
    case 'K':
        return operation->k;
    default:
        return operation->c;
    }
}

static void put_note(Lister *lister, char letter) {
    const Operation *operation = &lister->operation;
    if (letter == 'a' || letter == 'b') {
        put_upvalue(lister, letter == 'a' ? operation->a : operation->b);
    } else if (letter >= 'A' && letter <= 'Z') {
        put_constant(lister, (uint32_t)operand(operation, letter));
    } else {
        const int64_t distance = letter == 'y'   ? operand(operation, 'y')
                                 : letter == '-' ? -operand(operation, 'X')
                                                 : operand(operation, 'X') + (letter == '>');
        buffer_add(&lister->text, "to ");
        buffer_add_integer(&lister->text, (int64_t)lister->offset + 1 + distance);
    }
}

static void put_operands(Lister *lister, const Opcode *opcode) {
    const char *separator = " ; ";
    lister->text = (StringBuffer){0};
    for (const char *letter = opcode->operands; *letter; letter++) {
        buffer_add(&lister->text, letter > opcode->operands ? " " : "");
        buffer_add_integer(&lister->text, operand(&lister->operation, *letter));
        buffer_add(&lister->text, *letter == 'R' && lister->operation.k ? "k" : "");
    }
    for (const char *letter = opcode->notes; *letter; letter++) {
        if (*letter != 'R' || lister->operation.k) {
            buffer_add(&lister->text, separator);
            put_note(lister, *letter);
            separator = " ";
        }
    }
}

static bool define_instruction(void *context, SeamFunction function, uint32_t offset) {
    Lister *lister = context;
    lister->offset = offset;
    const Opcode *opcode =
        operation_read(lister->memory, lister->proto, lister->offset, &lister->operation)
            ? lua_opcode_find(lister->operation.code)
            : NULL;
    if (!opcode) {
        return false;
    }
    put_operands(lister, opcode);
    return seam_instruction_define(
        &(SeamInstruction){.size = sizeof(SeamInstruction),
                           .function = function,
                           .offset = lister->offset,
                           .line = lua_proto_line(lister->memory, lister->proto, lister->offset),
                           .opcode = opcode->name,
                           .operands = lister->text.letters});
}

void lua_list(const SeamMemory *memory, const LuaProto *proto, SeamFunction function,
              uint32_t offset) {
    lua_description_list(function, proto->code_size, offset, define_instruction,
                         &(Lister){.memory = memory, .proto = proto});
}
