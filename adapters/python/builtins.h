/* Functions that are written in C. Python knows their names, even where it has no symbols. */
#pragma once

#include "objects.h"

typedef struct Builtin {
    uintptr_t object;
    uintptr_t type;
    uintptr_t method;   /* its PyMethodDef; zero for a class */
    uintptr_t function; /* what a call of it runs */
} Builtin;

/* False for any other object, and for a word that is no object. */
bool python_builtin_read(const Vm *vm, uintptr_t object, Builtin *builtin);

SeamFunction python_builtin_function(const Vm *vm, const Builtin *builtin);
