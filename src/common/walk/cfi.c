#include "walk/cfi.h"

#include "walk/dwarf.h"
#include "walk/expression.h"

/* Compilers remember one state at a time; this is room for hand-written code. */
enum { MAX_REMEMBERED = 4 };

typedef struct Machine {
    const FrameEntry *entry;
    Cursor cursor;
    uintptr_t location;
    FrameRow row;
    FrameRow initial;
    FrameRow remembered[MAX_REMEMBERED];
    unsigned remembered_count;
} Machine;

/* Rules for vector registers are dropped: no frame is found through them. */
static void set_rule(Machine *machine, uint64_t number, RecoveryKind kind, uint64_t operand) {
    if (number < ARCH_REGISTER_COUNT) {
        machine->row.kinds[number] = kind;
        machine->row.operands[number] = operand;
    }
}

static void restore_rule(Machine *machine, uint64_t number) {
    if (number < ARCH_REGISTER_COUNT) {
        set_rule(machine, number, machine->initial.kinds[number],
                 machine->initial.operands[number]);
    }
}

static uint64_t read_factored(Machine *machine, bool is_signed) {
    Cursor *cursor = &machine->cursor;
    const uint64_t factor = is_signed ? (uint64_t)cursor_sleb(cursor) : cursor_uleb(cursor);
    return factor * (uint64_t)machine->entry->data_alignment;
}

/* The instructions whose first operand is the register that they describe. */
static void run_register_instruction(Machine *machine, unsigned opcode) {
    Cursor *cursor = &machine->cursor;
    const uint64_t number = cursor_uleb(cursor);
    const bool is_signed = opcode == CFA_OFFSET_EXTENDED_SF || opcode == CFA_VAL_OFFSET_SF;
    switch (opcode) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        set_rule(machine, number, RECOVER_AT_OFFSET, read_factored(machine, is_signed));
        break;
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        set_rule(machine, number, RECOVER_IS_OFFSET, read_factored(machine, is_signed));
        break;
    case CFA_RESTORE_EXTENDED:
        restore_rule(machine, number);
        break;
    case CFA_UNDEFINED:
        set_rule(machine, number, RECOVER_UNDEFINED, 0);
        break;
    case CFA_SAME_VALUE:
        set_rule(machine, number, RECOVER_SAME, 0);
        break;
    case CFA_REGISTER:
        set_rule(machine, number, RECOVER_IN_REGISTER, cursor_uleb(cursor));
        break;
    case CFA_EXPRESSION:
        set_rule(machine, number, RECOVER_AT_EXPRESSION, cursor_skip_block(cursor));
        break;
    case CFA_VAL_EXPRESSION:
        set_rule(machine, number, RECOVER_IS_EXPRESSION, cursor_skip_block(cursor));
        break;
    default:
        cursor->failed = true;
    }
}

static void define_cfa(Machine *machine, unsigned opcode) {
    FrameRow *row = &machine->row;
    if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_SF || opcode == CFA_DEF_CFA_REGISTER) {
        row->cfa_register = cursor_uleb(&machine->cursor);
        row->cfa_expression = 0;
    }
    if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_OFFSET) {
        row->cfa_offset = (int64_t)cursor_uleb(&machine->cursor);
    } else if (opcode != CFA_DEF_CFA_REGISTER) {
        row->cfa_offset = (int64_t)read_factored(machine, true);
    }
}

static void advance(Machine *machine, uint64_t delta) {
    machine->location += delta * machine->entry->code_alignment;
}

static void move_state(Machine *machine, bool remember) {
    if (machine->remembered_count == (remember ? MAX_REMEMBERED : 0)) {
        machine->cursor.failed = true;
    } else if (remember) {
        machine->remembered[machine->remembered_count++] = machine->row;
    } else {
        machine->row = machine->remembered[--machine->remembered_count];
    }
}

static void run_instruction(Machine *machine) {
    Cursor *cursor = &machine->cursor;
    const unsigned byte = cursor_unsigned(cursor, 1);
    const unsigned operand = byte & CFA_OPERAND_MASK;
    const unsigned opcode = byte == operand ? byte : byte - operand;
    switch (opcode) {
    case CFA_NOP:
    case CFA_AARCH64_NEGATE_RA_STATE: /* every return address is stripped, signed or not */
    case CFA_AARCH64_NEGATE_RA_STATE_WITH_PC:
        break;
    case CFA_GNU_ARGS_SIZE:
        cursor_uleb(cursor);
        break;
    case CFA_ADVANCE_LOC:
        advance(machine, operand);
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        advance(machine, cursor_unsigned(cursor, 1U << (opcode - CFA_ADVANCE_LOC1)));
        break;
    case CFA_SET_LOC:
        machine->location = cursor_pointer(cursor, machine->entry->pointer_encoding);
        break;
    case CFA_OFFSET:
        set_rule(machine, operand, RECOVER_AT_OFFSET, read_factored(machine, false));
        break;
    case CFA_RESTORE:
        restore_rule(machine, operand);
        break;
    case CFA_REMEMBER_STATE:
    case CFA_RESTORE_STATE:
        move_state(machine, opcode == CFA_REMEMBER_STATE);
        break;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
        define_cfa(machine, opcode);
        break;
    case CFA_DEF_CFA_EXPRESSION:
        machine->row.cfa_expression = cursor_skip_block(cursor);
        break;
    default:
        run_register_instruction(machine, opcode);
    }
}

static bool run_until(Machine *machine, Cursor instructions, uintptr_t pc) {
    machine->cursor = instructions;
    while (cursor_has_more(&machine->cursor) && machine->location <= pc) {
        run_instruction(machine);
    }
    return !machine->cursor.failed;
}

/* Gives the pc the rule of the register that holds the return address. */
static void follow_link(Machine *machine, uint64_t link) {
    const RecoveryKind kind = machine->row.kinds[link];
    const uint64_t operand = kind == RECOVER_SAME ? link : machine->row.operands[link];
    set_rule(machine, ARCH_PC, kind == RECOVER_SAME ? RECOVER_IN_REGISTER : kind, operand);
    /* glibc's lazy binding leaves out of its frame the two words that the PLT has pushed. */
    if (kind == RECOVER_AT_OFFSET && (int64_t)operand >= 0) {
        set_rule(machine, ARCH_SP, RECOVER_IS_OFFSET, operand + sizeof(uintptr_t));
    }
}

bool cfi_row_at(const FrameEntry *entry, uintptr_t pc, FrameRow *row) {
    Machine machine = {.entry = entry, .location = entry->start};
    if (entry->return_register >= ARCH_REGISTER_COUNT ||
        !run_until(&machine, entry->initial_instructions, pc)) {
        return false;
    }
    machine.initial = machine.row;
    if (!run_until(&machine, entry->instructions, pc)) {
        return false;
    }
    if (entry->return_register != ARCH_PC) {
        follow_link(&machine, entry->return_register);
    }
    *row = machine.row;
    return true;
}

static bool find_cfa(const SeamMemory *memory, const FrameRow *row, const Registers *registers,
                     uintptr_t *cfa) {
    if (row->cfa_expression) {
        return expression_evaluate(memory, row->cfa_expression, registers, NULL, cfa);
    }
    if (!registers_get(registers, row->cfa_register, cfa)) {
        return false;
    }
    *cfa += (uintptr_t)row->cfa_offset;
    return true;
}

static bool recover(const SeamMemory *memory, const FrameRow *row, const Registers *registers,
                    uintptr_t cfa, unsigned number, uintptr_t *value) {
    const uint64_t operand = row->operands[number];
    switch (row->kinds[number]) {
    case RECOVER_SAME:
        return registers_get(registers, number, value);
    case RECOVER_IN_REGISTER:
        return registers_get(registers, operand, value);
    case RECOVER_IS_OFFSET:
        *value = cfa + operand;
        return true;
    case RECOVER_AT_OFFSET:
        return memory->read(memory, cfa + operand, value, sizeof *value);
    case RECOVER_IS_EXPRESSION:
        return expression_evaluate(memory, operand, registers, &cfa, value);
    case RECOVER_AT_EXPRESSION:
        return expression_evaluate(memory, operand, registers, &cfa, value) &&
               memory->read(memory, *value, value, sizeof *value);
    default:
        return false;
    }
}

bool cfi_apply(const SeamMemory *memory, const FrameRow *row, Registers *registers) {
    uintptr_t cfa = 0;
    if (!find_cfa(memory, row, registers, &cfa)) {
        return false;
    }
    Registers caller = {0};
    for (unsigned number = 0; number < ARCH_REGISTER_COUNT; number++) {
        uintptr_t value = 0;
        if (recover(memory, row, registers, cfa, number, &value)) {
            registers_set(&caller, number, value);
        }
    }
    if (row->kinds[ARCH_SP] == RECOVER_SAME) {
        registers_set(&caller, ARCH_SP, cfa);
    }
    caller.values[ARCH_PC] = arch_strip(caller.values[ARCH_PC]);
    *registers = caller;
    return registers_know(&caller, ARCH_PC) && registers_know(&caller, ARCH_SP);
}
