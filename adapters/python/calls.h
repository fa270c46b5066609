/*
 * Counts Python calls, for `seam record --calls`: by a profile function in 3.11, and sys.monitoring
 * later.
 */
#pragma once

#include "api.h"

/* Call it before Python starts. */
void python_prepare_calls(const SeamModule *module);

/* Counts calls in each interpreter that makes a module from this definition, from then on. */
void python_watch_calls(PyModuleDef *definition);
