/* Where the text of a V8 script is to be had: in its file, or, after a loader, only in the heap. */
#pragma once

#include "scripts.h"

/* Whether its text names a source map, and Seam can get that text. */
bool node_script_has_map(const Vm *vm, const V8Script *script);

/* Writes its path or its title. Returns what SeamFunctionInfo.source is to be. */
SeamSource node_script_describe(const Vm *vm, const V8Script *script, char *file, size_t capacity);
