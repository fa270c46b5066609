/* Virtual threads. One that resumes leaves its outer frames in the heap, in stack chunks. */
#pragma once

#include "process.h"

/* Whether the native frame at `pc` is the one that a continuation's frames are under. */
bool hotspot_is_continuation_entry(const Vm *vm, uintptr_t pc);

/* The continuation that a JavaThread runs now, or zero. Each virtual thread has one. */
uintptr_t hotspot_continuation(const Vm *vm, uintptr_t carrier);

/* Pushes the frames that it has in the heap, or one that stands for them. */
void hotspot_push_parked(const Vm *vm, SeamWalk *walk, size_t host, uintptr_t continuation);

/* Pushes the frame that names the virtual thread that a JavaThread carries. */
void hotspot_push_thread_name(const Vm *vm, SeamWalk *walk, size_t host, uintptr_t carrier);
