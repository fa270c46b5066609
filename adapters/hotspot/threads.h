/* The VM's own record of each Java thread, and the names in the threads' objects. */
#pragma once

#include "kit/string_buffer.h"
#include "process.h"

size_t hotspot_count_threads(const Vm *vm);

/* The JavaThread of the walked thread, or zero. `frame` is one of its Java frames, if it has any.
 */
uintptr_t hotspot_thread_find(const Vm *vm, const SeamWalk *walk, size_t frame);

/* `object` is a java.lang.Thread. */
void hotspot_add_thread_name(StringBuffer *name, const Vm *vm, uintptr_t object);

/* From outside, names the walked thread. In the program, a hook does. */
SeamWalker hotspot_name_thread;
