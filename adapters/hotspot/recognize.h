/* Tells whether a loaded module holds HotSpot, and fills in the context. */
#pragma once

#include "process.h"

bool hotspot_recognize(const SeamModule *module, void *context);

/* Names the runtime, and warns if its release is not known. */
void hotspot_register(const JvmProcess *process, JvmRange module, bool is_known);

/* Whether the layout is whole. Where there are no hooks, this reads it once the VM has started. */
bool hotspot_is_ready(const Vm *vm);
