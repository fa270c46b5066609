/* Go has no .eh_frame, so its frames are unwound and named by its own tables. */
#pragma once

#include <stdatomic.h>

#include "table.h"

/* The adapter's context, a process's Go modules: the program, its plugins, and libraries built with
 * c-shared. */
typedef struct GoModules {
    GoTable tables[64];
    atomic_size_t count;
} GoModules;

/* Returns false, with a warning, if the module's table cannot be read. One thread at a time. */
bool go_modules_add(GoModules *modules, const SeamModule *module);

/* As a SeamUnwinder, but it gives no address for a caller that `is_elsewhere`. */
bool go_find_caller(const GoModules *modules, const SeamWalk *walk, SeamCaller *caller);
