/* Finds the walked thread's fibers, and reads what Ruby knows of the thread. */
#pragma once

#include "process.h"

typedef struct Fiber {
    uintptr_t address; /* of its execution context */
    ExecutionContext context;
    size_t depth; /* how many control frames it has */
} Fiber;

/* These two return false if there is none. */
bool ruby_fiber_find_running(const Vm *vm, const SeamWalk *walk, Fiber *fiber);
bool ruby_fiber_go_to_resumer(const Vm *vm, Fiber *fiber);

/* Whether the walked stack is the fiber's. With M:N threads, an idle one has a stale fiber. */
bool ruby_fiber_has_stack(const Vm *vm, const SeamWalk *walk, const Fiber *fiber);

bool ruby_thread_awaits_lock(const Vm *vm, const Fiber *fiber);

void ruby_name_thread(SeamWalk *walk, void *context);
