#include "walk/expression.h"

#include "walk/cursor.h"
#include "walk/dwarf.h"

enum { STACK_SIZE = 8 };

typedef struct Evaluator {
    Cursor cursor; /* its `failed` stands for every kind of failure */
    const Registers *registers;
    uintptr_t stack[STACK_SIZE];
    unsigned depth;
} Evaluator;

static void push(Evaluator *evaluator, uintptr_t value) {
    if (evaluator->depth == STACK_SIZE) {
        evaluator->cursor.failed = true;
    } else {
        evaluator->stack[evaluator->depth++] = value;
    }
}

static uintptr_t pop(Evaluator *evaluator) {
    if (evaluator->depth == 0) {
        evaluator->cursor.failed = true;
        return 0;
    }
    return evaluator->stack[--evaluator->depth];
}

static uintptr_t run_binary(Evaluator *evaluator, unsigned opcode) {
    const uintptr_t right = pop(evaluator);
    const uintptr_t left = pop(evaluator);
    switch (opcode) {
    case OP_AND:
        return left & right;
    case OP_OR:
        return left | right;
    case OP_PLUS:
        return left + right;
    case OP_MINUS:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_SHL:
        return right < 64 ? left << right : 0;
    case OP_SHR:
        return right < 64 ? left >> right : 0;
    case OP_EQ:
        return left == right;
    case OP_NE:
        return left != right;
    case OP_GE:
        return (intptr_t)left >= (intptr_t)right;
    case OP_GT:
        return (intptr_t)left > (intptr_t)right;
    case OP_LE:
        return (intptr_t)left <= (intptr_t)right;
    case OP_LT:
        return (intptr_t)left < (intptr_t)right;
    default:
        evaluator->cursor.failed = true;
        return 0;
    }
}

static uintptr_t offset_register(Evaluator *evaluator, uint64_t number) {
    uintptr_t value = arch_fixed_register(number);
    evaluator->cursor.failed |= !value && !registers_get(evaluator->registers, number, &value);
    return value + (uintptr_t)cursor_sleb(&evaluator->cursor);
}

/* Runs any operation that leaves one result, and returns that. */
static uintptr_t run_operation(Evaluator *evaluator, unsigned opcode) {
    Cursor *cursor = &evaluator->cursor;
    uintptr_t value = 0;
    if (opcode >= OP_LIT0 && opcode <= OP_LIT31) {
        return opcode - OP_LIT0;
    }
    if (opcode >= OP_BREG0 && opcode <= OP_BREG31) {
        return offset_register(evaluator, opcode - OP_BREG0);
    }
    if (opcode >= OP_CONST1U && opcode <= OP_CONST8S) {
        const size_t size = 1U << (opcode - OP_CONST1U) / 2;
        return opcode % 2 ? (uintptr_t)cursor_signed(cursor, size) : cursor_unsigned(cursor, size);
    }
    switch (opcode) {
    case OP_BREGX:
        return offset_register(evaluator, cursor_uleb(cursor));
    case OP_CONSTU:
        return cursor_uleb(cursor);
    case OP_CONSTS:
        return (uintptr_t)cursor_sleb(cursor);
    case OP_PLUS_UCONST:
        return pop(evaluator) + cursor_uleb(cursor);
    case OP_DUP:
        value = pop(evaluator);
        push(evaluator, value);
        return value;
    case OP_DEREF:
        if (!cursor->memory->read(cursor->memory, pop(evaluator), &value, sizeof value)) {
            cursor->failed = true;
        }
        return value;
    default:
        return run_binary(evaluator, opcode);
    }
}

bool expression_evaluate(const SeamMemory *memory, uintptr_t address, const Registers *registers,
                         const uintptr_t *initial, uintptr_t *result) {
    Evaluator evaluator = {.cursor = {.memory = memory, .at = address, .end = UINTPTR_MAX},
                           .registers = registers};
    Cursor *cursor = &evaluator.cursor;
    const uint64_t length = cursor_uleb(cursor);
    cursor->end = cursor->at + length;
    if (initial) {
        push(&evaluator, *initial);
    }
    while (cursor_has_more(cursor)) {
        const unsigned opcode = cursor_unsigned(cursor, 1);
        if (opcode == OP_DROP) {
            pop(&evaluator);
        } else {
            push(&evaluator, run_operation(&evaluator, opcode));
        }
    }
    *result = pop(&evaluator);
    return !cursor->failed;
}
