/* A function's opcodes, for `seam annotate` and `--view opcodes`. */
#pragma once

#include "functions.h"

/* Defines the function's instructions, or those around `index`, unless that has been done. */
void php_list(const Vm *vm, const Function *function, SeamFunction handle, uint32_t index);
