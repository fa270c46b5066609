/* Finds Lisp functions' names, and tells Seam. The caller holds the walk's lock. */
#pragma once

#include "functions.h"

#define GCL_SEPARATOR "::"

/* For a function whose `name` is filled in. Zero if there is no room just now. */
SeamFunction gcl_name_handle(GclFunction *function);

/*
 * Names the machine code that has been met since the last call. A name holds for earlier samples
 * too, so work that would take more than a small part of the time that has `passed` is put off.
 */
void gcl_name_some(const Vm *vm, int64_t passed);
void gcl_name_all(const Vm *vm);
