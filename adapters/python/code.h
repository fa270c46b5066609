/* Python's code objects: what tells one from another, and the function that each stands for. */
#pragma once

#include "objects.h"

/* False if there is no code object there. */
bool python_code_read(const Vm *vm, uintptr_t address, Code *code);

/* Whether the interpreter made it for itself, as it does to check what __init__ returns. */
bool python_code_is_trampoline(const Code *code);

SeamFunction python_code_function(const Code *code);

/* The index of a frame's instruction. One that has not started is just before the first. */
static inline size_t python_code_unit(const Code *code, uintptr_t instruction) {
    return instruction + CODE_UNIT == code->origin ? 0 : (instruction - code->origin) / CODE_UNIT;
}
