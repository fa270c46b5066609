/* Goes through the items of a Python list or set. */
#pragma once

#include "objects.h"

typedef struct Items {
    const Vm *vm;
    uintptr_t next;
    uintptr_t end;
    bool is_set;
} Items;

/* Any other object has no items. */
Items python_items_open(const Vm *vm, uintptr_t object);

/* Zero at the end. */
uintptr_t python_items_next(Items *items);
