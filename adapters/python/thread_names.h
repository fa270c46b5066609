/* The names that the threading module has for threads. */
#pragma once

#include "process.h"

/* The adapter's `name_thread`. */
SeamWalker python_name_thread;

/* Gives the walked or calling thread the name of a threading.Thread. */
void python_name_thread_as(const Vm *vm, uintptr_t thread);
