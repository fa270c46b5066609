/* The interpreter's frames, on a stack or in the heap. */
#pragma once

#include "process.h"

/*
 * Returns false if the frame has no method. `live` is the interpreter's own register, which is
 * ahead of the copy in its frame, or zero.
 */
bool hotspot_push_interpreted(const Vm *vm, SeamWalk *walk, size_t host, uintptr_t fp,
                              uintptr_t live);
