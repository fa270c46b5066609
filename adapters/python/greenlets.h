/* Lists greenlets as tasks, with the frames in which they are suspended. */
#pragma once

#include "objects.h"

/* Lists those of the thread that has this state. */
void python_list_greenlets(SeamTaskList *list, const Vm *vm, uintptr_t state);
