/*
 * Maglev's code has no table of positions. But for each call that it makes, it records the
 * interpreter's frames that it stands for, in case it has to give way to them.
 */
#pragma once

#include "code.h"

enum { V8_MAGLEV_MAX_DEPTH = 16 };

typedef struct V8Activation {
    Tagged shared;
    Tagged bytecode;
    int32_t offset;
} V8Activation;

/* The function and those inlined at the call that `pc` is in, outermost first. Returns how many. */
size_t node_maglev_calls(const Vm *vm, const V8Code *code, uintptr_t pc,
                         V8Activation calls[V8_MAGLEV_MAX_DEPTH]);
