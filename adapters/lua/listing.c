#include "listing.h"

#include "common/description.h"
#include "kit/string_buffer.h"
#include "objects.h"
#include "opcodes.h"

typedef struct Lister {
    const LuaVm *vm;
    const LuaProto *proto;
    uint32_t offset;
    Operation operation;
    StringBuffer text;
} Lister;

static void put_string(Lister *lister, uintptr_t address, const char *quote) {
    buffer_add_excerpt(&lister->text, lister->vm->memory, lua_string_text(lister->vm, address),
                       quote);
}

/* From 5.4 on, true is a variant of its type. Before, it is an int that is not zero. */
static bool is_true(const LuaLayout *layout, LuaValue value) {
    return layout->series < 504 ? (uint32_t)value.value != 0 : (value.tag & TAG_VARIANT) != 0;
}

static void put_constant(Lister *lister, uint32_t index) {
    const LuaLayout *layout = lister->vm->layout;
    const LuaValue value = lua_proto_constant(lister->vm, lister->proto, index);
    const int type = value.tag & TAG_BASIC_TYPE;
    double number = 0;
    if (type == TYPE_STRING) {
        put_string(lister, value.value, "\"");
    } else if (value.tag == layout->float_type) {
        memcpy(&number, &value.value, sizeof number);
        buffer_add_float(&lister->text, number);
    } else if (type == TYPE_NUMBER) {
        buffer_add_integer(&lister->text, (int64_t)value.value);
    } else {
        buffer_add(&lister->text, type != TYPE_BOOLEAN     ? "nil"
                                  : is_true(layout, value) ? "true"
                                                           : "false");
    }
}

static void put_upvalue(Lister *lister, uint32_t index) {
    put_string(lister, lua_proto_upvalue(lister->vm, lister->proto, index), "");
}

/* The letters are those of Opcode.operands. */
static int64_t operand(const Operation *operation, char letter) {
    switch (letter) {
    case 'A':
        return operation->a;
    case 'B':
    case 'Q':
        return operation->b;
    case 'b':
        return (int64_t)operation->b - BYTE_EXCESS;
    case 'c':
        return (int64_t)operation->c - BYTE_EXCESS;
    case 'X':
        return operation->bx;
    case 'x':
        return operation->signed_bx;
    case 'Y':
        return operation->ax;
    case 'y':
        return (int64_t)operation->ax - AX_EXCESS;
    case 'V':
        return operation->b & 0x3f;
    case 'W':
        return operation->b >> 6 | operation->c << 2;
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
        const int64_t distance = letter == 'x' || letter == 'y' ? operand(operation, letter)
                                 : letter == '-'                ? -operand(operation, 'X')
                                                 : operand(operation, 'X') + (letter == '>');
        buffer_add(&lister->text, "to ");
        buffer_add_integer(&lister->text, (int64_t)lister->offset + 1 + distance);
    }
}

/* Whether the operand may be a register or a constant, and is the one that is asked about. */
static bool is_either(const Operation *operation, char letter, bool is_constant) {
    return (letter == 'Q' && operation->is_b_constant == is_constant) ||
           (letter == 'R' && (operation->is_c_constant || operation->k) == is_constant);
}

static void put_operands(Lister *lister) {
    const Opcode *opcode = lister->operation.opcode;
    const char *separator = " ; ";
    lister->text = (StringBuffer){0};
    for (const char *letter = opcode->operands; *letter; letter++) {
        buffer_add(&lister->text, letter > opcode->operands ? " " : "");
        buffer_add_integer(&lister->text, operand(&lister->operation, *letter));
        buffer_add(&lister->text, is_either(&lister->operation, *letter, true) ? "k" : "");
    }
    for (const char *letter = opcode->notes; *letter; letter++) {
        if (!is_either(&lister->operation, *letter, false)) {
            buffer_add(&lister->text, separator);
            put_note(lister, *letter);
            separator = " ";
        }
    }
}

static bool define_instruction(void *context, SeamFunction function, uint32_t offset) {
    Lister *lister = context;
    lister->offset = offset;
    if (!lua_operation_read(lister->vm, lister->proto, offset, &lister->operation)) {
        return false;
    }
    put_operands(lister);
    return seam_instruction_define(
        &(SeamInstruction){.size = sizeof(SeamInstruction),
                           .function = function,
                           .offset = lister->offset,
                           .line = lua_proto_line(lister->vm, lister->proto, lister->offset),
                           .opcode = lister->operation.opcode->name,
                           .operands = lister->text.letters});
}

void lua_list(const LuaVm *vm, const LuaProto *proto, SeamFunction function, uint32_t offset) {
    lua_description_list(function, proto->code_size, offset, define_instruction,
                         &(Lister){.vm = vm, .proto = proto});
}
