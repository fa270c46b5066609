/* Reads PHP's functions, and defines them by the names that PHP's own stack traces use. */
#pragma once

#include "process.h"

typedef struct Function {
    uintptr_t address;
    FunctionHead head;
    uintptr_t handler; /* a builtin's C function */
    uintptr_t ops;     /* the rest are for a script's function */
    uint32_t op_count;
    uintptr_t file;
    uint32_t lines[2];
} Function;

/* Returns false for what is no function, such as memory that has been reused. */
bool php_function_read(const Vm *vm, uintptr_t address, Function *function);

/* Zero if its names cannot be read. */
SeamFunction php_function_define(const Vm *vm, const Function *function);

/* The letters of a zend_string. They are empty if there is no string at that address. */
Text php_string_text(const Vm *vm, uintptr_t address);

static inline bool function_is_builtin(const Function *function) {
    return function->head.type == TYPE_BUILTIN;
}

/* The engine makes these to start a fiber, to reach __call, and for a missing constructor. */
static inline bool function_is_stand_in(const Function *function) {
    return function_is_builtin(function) ? !function->head.name
                                         : function->head.flags & FUNCTION_IS_TRAMPOLINE;
}

static inline bool function_has_op(const Function *function, uintptr_t op) {
    return op - function->ops < function->op_count * sizeof(Op) &&
           (op - function->ops) % sizeof(Op) == 0;
}
