/* Call frame information: how to get a caller's registers at one instruction (DWARF 5, 6.4). */
#pragma once

#include "arch/arch.h"
#include "walk/eh_frame.h"

typedef enum RecoveryKind {
    RECOVER_SAME,
    RECOVER_UNDEFINED,
    RECOVER_AT_OFFSET,     /* saved at CFA + operand */
    RECOVER_IS_OFFSET,     /* is CFA + operand */
    RECOVER_IN_REGISTER,   /* held by register number `operand` */
    RECOVER_AT_EXPRESSION, /* saved at the result of the expression at `operand` */
    RECOVER_IS_EXPRESSION,
} RecoveryKind;

/* The canonical frame address (CFA) is the stack pointer before the call. */
typedef struct FrameRow {
    uintptr_t cfa_expression; /* if zero, the CFA is cfa_register + cfa_offset */
    uint64_t cfa_register;
    int64_t cfa_offset;
    uint8_t kinds[ARCH_REGISTER_COUNT];
    uint64_t operands[ARCH_REGISTER_COUNT];
} FrameRow;

/* Runs the entry's instructions up to `pc`. The return address gets the column ARCH_PC. */
bool cfi_row_at(const FrameEntry *entry, uintptr_t pc, FrameRow *row);

/* Turns a frame's registers into its caller's. Returns false if the caller's pc or sp is lost. */
bool cfi_apply(const SeamMemory *memory, const FrameRow *row, Registers *registers);
