/* The machine code that CPython makes: perf trampolines, and the traces of its JIT. */
#pragma once

#include "objects.h"

/*
 * Under `-X perf` each call of the interpreter goes through a trampoline that the perf map names
 * for the Python function. That would be a second frame of it, so this makes them part of CPython.
 */
void python_fold_trampolines(const Vm *vm, SeamWalk *walk);

/*
 * Registers the traces that the interpreter at `host` is running, which then fold into its script
 * frame. Returns the index of the innermost, or `host`. It looks no further in than `inner`.
 */
size_t python_pass_traces(const Vm *vm, const SeamWalk *walk, size_t inner, size_t host);
