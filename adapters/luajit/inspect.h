/* Learns a build from the program's own state, where no private one can be run. */
#pragma once

#include "build.h"

/* Reads what the module alone tells. Returns why it cannot be walked, or NULL. */
const char *luajit_inspect_module(Build *build, const SeamModule *module);

/* Fills in what is still missing. `build->interpreter` is set once stacks can be walked. */
void luajit_inspect_state(Build *build, const SeamMemory *memory, uintptr_t global);
