/*
 * Tells Seam about HotSpot's generated code when a sample first has it on its stack. Code that is
 * running cannot be freed, so its names are those of the sample's time, and code that is never
 * sampled costs nothing.
 */
#pragma once

#include "blob.h"

void hotspot_code_notice(const Vm *vm, const JvmBlob *blob);

/* For a frame of a method that is not on the stack: pushes it, with all that is inlined there. */
void hotspot_code_push(const Vm *vm, SeamWalk *walk, size_t host, const JvmBlob *blob,
                       uintptr_t return_address);

/* Whether a blob is one of those that hold many stubs, whose names only the agent is told. */
bool hotspot_code_is_stub_group(const Vm *vm, const JvmBlob *blob);
