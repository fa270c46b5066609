/* Finds what a Python frame is calling. It is on the frame's stack of values, whose top is not
 * stored. */
#pragma once

#include "code.h"

/*
 * The object that the instruction at `unit` calls, or zero. `stack` is the first value's address.
 */
uintptr_t python_callee_find(const Code *code, size_t unit, uintptr_t stack);

/* Whether the instruction at `unit` is a call. Unlike the above, it needs no hooks. */
bool python_callee_exists(const Code *code, size_t unit);
