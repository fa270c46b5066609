/* JavaScript functions. All closures and tiers of one share a SharedFunctionInfo. */
#pragma once

#include "scripts.h"

typedef struct V8Function {
    SeamFunction handle;
    V8Script script;
} V8Function;

/* The SharedFunctionInfo of a closure. */
static inline Tagged node_closure_shared(const Vm *vm, Tagged closure) {
    return node_field(vm, closure, vm->process->build.function_shared);
}

static inline Tagged node_closure_context(const Vm *vm, Tagged closure) {
    return node_field(vm, closure, vm->process->build.function_context);
}

/* Returns false unless `shared` is a function that has a script. */
bool node_function_script(const Vm *vm, Tagged shared, V8Script *script);

/* The same, and defines the function if that has not been done. */
bool node_function_open(const Vm *vm, Tagged shared, V8Function *function);
