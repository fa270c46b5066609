/*
 * Finds the JavaScript functions that await a resumed `async` function, as V8's async stack traces
 * do. Each call of such a function, or of an async generator, has an object that holds its state.
 */
#pragma once

#include "maglev.h"

/* The object of the call that a closure of V8's own resumes, or zero. */
Tagged node_await_resumed(const Vm *vm, Tagged handler);

/* The object of the call that awaits that one's promise, or zero. */
Tagged node_await_caller(const Vm *vm, Tagged call);

/* Where a suspended call stands. */
V8Activation node_await_place(const Vm *vm, Tagged call);
