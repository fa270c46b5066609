/* Finds values in Python's dicts and in objects' attributes, without hashing. Each gives zero for
 * none. */
#pragma once

#include "objects.h"

/* `name` is ASCII, and shorter than NAME_CAPACITY. */
uintptr_t python_dict_find(const Vm *vm, uintptr_t dict, const char *name);

/* `number` is a key that is its own hash, as an int is from 0 to 2 ** 61 - 2. */
uintptr_t python_dict_find_number(const Vm *vm, uintptr_t dict, uintptr_t number);

/* An attribute that is stored in an instance, and not in its class. */
uintptr_t python_attribute_find(const Vm *vm, uintptr_t object, const char *name);

/* A variable of a module that the interpreter has imported. */
uintptr_t python_global_find(const Vm *vm, uintptr_t interpreter, const char *module,
                             const char *name);
