/* Go has no .eh_frame, so its frames are unwound and named by its own tables. */
#pragma once

#include <stdatomic.h>

#include "table.h"

/* A process's Go modules: the program, its plugins, and libraries built with c-shared. */
typedef struct GoModules {
    GoTable tables[64];
    atomic_size_t count;
} GoModules;

/* Returns false, with a warning, if the module's table cannot be read. One thread at a time. */
bool go_modules_add(GoModules *modules, const SeamModule *module);

/* Its context is the GoModules. It gives no address for a caller that `is_elsewhere`. */
SeamUnwinder go_unwind;
