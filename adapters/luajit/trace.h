/* Traces: the machine code that LuaJIT has made of one path through any number of functions. */
#pragma once

#include "stack.h"

/*
 * The innermost frame of the trace at `pc`, which may be of a function that it has inlined. Puts
 * those frames into the stack's overlay, and the trace into Seam's registry of code.
 */
Frame luajit_compiled_frame(Stack *stack, uintptr_t pc);
