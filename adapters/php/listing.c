#include "listing.h"

#include "kit/cache.h"
#include "kit/string_buffer.h"

enum { LONGEST_WHOLE = 2048 }; /* in ops, for list_once */

typedef struct Listing {
    const Vm *vm;
    const Function *function;
} Listing;

/* Letters and not pointers, which every process would have to relocate. */
static const char opcodes[][32] = {
#include "opcodes.inc"
};

static void add_constant(StringBuffer *buffer, const Vm *vm, uintptr_t address) {
    static const char *const words[] = {
        [VALUE_NULL] = "null", [VALUE_FALSE] = "false", [VALUE_TRUE] = "true"};
    Value value = {0};
    READ(vm->memory, address, &value);
    if (value.type == VALUE_INTEGER) {
        buffer_add_integer(buffer, value.integer);
    } else if (value.type == VALUE_REAL) {
        buffer_add_float(buffer, value.real);
    } else if (value.type == VALUE_STRING) {
        buffer_add_excerpt(buffer, vm->memory, php_string_text(vm, value.address), "\"");
    } else {
        buffer_add(buffer, value.type && value.type < COUNT(words) ? words[value.type] : "[...]");
    }
}

static void add_variable(StringBuffer *buffer, const Listing *listing, size_t slot) {
    const Vm *vm = listing->vm;
    const uintptr_t names =
        read_word(vm->memory, listing->function->address + vm->php->layout.function_variables);
    const uintptr_t name = read_word(vm->memory, names + slot * sizeof name);
    buffer_add(buffer, "$");
    buffer_add_excerpt(buffer, vm->memory, php_string_text(vm, name), "");
}

/* Constants and targets are given by their distance from the op, and the rest from the frame. */
static void add_operand(StringBuffer *buffer, const Listing *listing, uint32_t index, const Op *op,
                        size_t which) {
    static const char *const separators[] = {"", ", ", " -> "};
    const uint8_t kind =
        op->kinds[which] & (KIND_CONSTANT | KIND_TEMPORARY | KIND_REFERENCE | KIND_VARIABLE);
    const intptr_t distance = op->operands[which];
    const size_t slot = (size_t)distance / sizeof(Value) - FRAME_HEADER_SLOTS;
    const bool is_target =
        op->code >= OP_JUMP && op->code <= OP_LAST_BRANCH && which == (op->code == OP_JUMP ? 0 : 1);
    if (kind || is_target) {
        buffer_add(buffer, buffer->length > 0 ? separators[which] : which == 2 ? "-> " : "");
    }
    if (is_target) {
        buffer_add(buffer, "to ");
        buffer_add_integer(buffer, index + distance / (intptr_t)sizeof *op);
    } else if (kind == KIND_CONSTANT) {
        add_constant(buffer, listing->vm, listing->function->ops + index * sizeof *op + distance);
    } else if (kind == KIND_VARIABLE) {
        add_variable(buffer, listing, slot);
    } else if (kind) {
        buffer_add(buffer, kind == KIND_TEMPORARY ? "T" : "V");
        buffer_add_integer(buffer, (int64_t)slot);
    }
}

static bool list_part(void *context, SeamFunction handle, CodePart part) {
    const Listing *listing = context;
    for (uint32_t index = part.first; index < part.end; index++) {
        StringBuffer operands = {0};
        Op op;
        if (!READ_AT(listing->vm->memory, listing->function->ops, index, &op)) {
            return false;
        }
        const char *opcode = op.code < COUNT(opcodes) ? opcodes[op.code] : "?";
        for (size_t which = 0; which < COUNT(op.operands); which++) {
            add_operand(&operands, listing, index, &op, which);
        }
        if (!define_instruction_at(handle, (SeamPosition){op.line, index}, opcode,
                                   operands.letters)) {
            return false;
        }
    }
    return true;
}

void php_list(const Vm *vm, const Function *function, SeamFunction handle, uint32_t index) {
    list_once(handle, function->op_count, LONGEST_WHOLE, index, list_part,
              &(Listing){vm, function});
}
