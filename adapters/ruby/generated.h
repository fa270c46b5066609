/* The machine code of YJIT and ZJIT. It keeps control frames as the interpreter does. */
#pragma once

#include "process.h"

static inline bool is_generated(const Vm *vm, const SeamNativeFrame *frame) {
    return !frame->function && !vm_has_code(vm, frame->pc);
}

/* Names the code at an address, so that it folds into the methods that it runs. */
void ruby_name_generated(const Vm *vm, uintptr_t pc);

bool ruby_unwind(const SeamWalk *walk, SeamCaller *caller, void *context);
