/* Tells whether a loaded module holds GCL, and fills in the context. */
#pragma once

#include "image.h"

bool gcl_recognize(const SeamModule *module, void *context);

/* Finds the image's variables, and names the runtime. Returns whether it can be walked. */
bool gcl_open_image(const Vm *vm, const SeamModule *module);
