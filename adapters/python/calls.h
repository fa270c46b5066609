/*
 * Counts calls, for `seam record --calls`: by a profile function in 3.11, and sys.monitoring later.
 */
#pragma once

#include "api.h"

/* Call it before Python starts. */
void calls_prepare(const SeamModule *module);

/* Counts calls in each interpreter that makes a module from this definition, from then on. */
void calls_watch(PyModuleDef *definition);
