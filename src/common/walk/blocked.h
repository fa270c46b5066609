/* Unwinds a thread that is blocked in the kernel, which tells few of its registers. */
#pragma once

#include "walk/unwind.h"

/*
 * As unwind_stack, given at least the pc and the stack pointer. A kept register stays zero until a
 * frame that has saved it is passed.
 */
void unwind_blocked(const Unwinder *unwinder, Registers registers, NativeStack *stack);
