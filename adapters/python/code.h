/* Python's code objects: what tells one from another, and the function that each stands for. */
#pragma once

#include "objects.h"

/* False if there is no code object there. */
bool python_code_read(const Vm *vm, uintptr_t address, Code *code);

/* Whether the interpreter made it for itself, as it does to check what __init__ returns. */
bool python_code_is_trampoline(const Code *code);

SeamFunction python_code_function(const Code *code);
