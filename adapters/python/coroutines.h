/* Python's coroutines and generators, which keep their frames while they are suspended. */
#pragma once

#include "frames.h"

typedef struct Coroutine {
    Frame frame;
    Code code;
    bool is_running;
} Coroutine;

bool python_is_coroutine(const Vm *vm, uintptr_t object);

/* False if it is none, or has ended. */
bool python_coroutine_read(const Vm *vm, uintptr_t object, Coroutine *coroutine);

/* The coroutine that a suspended one awaits, or zero if that is anything else. */
uintptr_t python_coroutine_awaited(const Coroutine *coroutine);

uintptr_t python_coroutine_first_argument(const Coroutine *coroutine);

void python_coroutine_push(const Coroutine *coroutine, SeamWalk *walk);
