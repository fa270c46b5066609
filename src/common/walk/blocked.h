/* Unwinds a thread that is blocked in the kernel, which tells only its pc and its stack pointer. */
#pragma once

#include "walk/unwind.h"

/* As unwind_stack. A kept register stays zero until a frame that has saved it is passed. */
void unwind_blocked(const Unwinder *unwinder, uintptr_t pc, uintptr_t sp, NativeStack *stack);
