/* The DWARF expressions of PLT entries, signal frames, realigned stacks and hand-written code. */
#pragma once

#include "arch/arch.h"

/* Evaluates the length-prefixed expression at `address`, with `*initial` pushed if it is given. */
bool expression_evaluate(const SeamMemory *memory, uintptr_t address, const Registers *registers,
                         const uintptr_t *initial, uintptr_t *result);
