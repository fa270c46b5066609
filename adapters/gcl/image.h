/*
 * Where GCL keeps things. An image is stripped, but to link the files that it loads it holds a
 * table of all its C functions and variables.
 */
#pragma once

#include "process.h"

/* Looks for the table in [start, end). Returns false if this is no image of GCL's. */
bool gcl_image_find(const Vm *vm, uintptr_t start, uintptr_t end);

/* Fills in the image. Returns false if a symbol is missing. */
bool gcl_image_read(const Vm *vm);

/* The C name of the function that starts at `address`. Leaves `name` empty if it has none. */
void gcl_image_name(const Vm *vm, uintptr_t address, char *name, size_t capacity);
