/* bash keeps its stack in the arrays FUNCNAME, BASH_SOURCE and BASH_LINENO, innermost first. */
#pragma once

#include "frames.h"

typedef struct Variable Variable;
struct Variable {
    const char *name;
    void *value;
    void *exported;
    Variable *(*refresh)(Variable *variable); /* called at each look-up */
};

/* clang-format off */
#define BASH_GLOBALS(X) \
    X(uintptr_t, global_variables) X(uintptr_t, shell_function_defs) X(int, line_number) \
    X(int, line_number_for_err_trap) X(int, waiting_for_child) X(int, variable_context) \
    X(int, funcnest) X(int, shell_initialized) X(char *, shell_script_filename) \
    X(char *, command_execution_string) X(Variable *, this_shell_function) X(char *, dollar_vars)
/* clang-format on */

typedef struct Bash {
#define DECLARE(Type, name) Type const volatile *name; /* NOLINT(bugprone-macro-parentheses) */
    BASH_GLOBALS(DECLARE)
#undef DECLARE
    const volatile int *executing_funsub; /* from 5.3 on */
    uintptr_t start;                      /* of its module, if that can be read */
    size_t array_head;
} Bash;

/* A bash, and the means to read it. */
typedef struct BashVm {
    const SeamMemory *memory;
    const Bash *bash;
} BashVm;

/* Returns false if the module is not bash. */
bool shell_bash_recognize(Bash *bash, const SeamModule *module);

void shell_bash_walk(const Bash *bash, SeamWalk *walk);

/* The address of a global Variable, or zero. */
uintptr_t shell_bash_variable(const BashVm *vm, const char *name);

/* The function that is being called, or zero unless a call has just made its context. */
SeamFunction shell_bash_callee(const BashVm *vm);
