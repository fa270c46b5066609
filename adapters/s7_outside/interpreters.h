/* Finds the s7_scheme that a native frame of eval runs. Each function returns zero for unknown. */
#pragma once

#include "environments.h"

/* Unknown if the process has made several. `published` is the address of its layout. */
uintptr_t s7_outside_only_scheme(const SeamMemory *memory, uintptr_t published);

/* These two do not use the reader's own `scheme`. The first is quick, and the second thorough. */
uintptr_t s7_outside_scheme_in_registers(const S7Reader *reader, const SeamWalk *walk, size_t host);
uintptr_t s7_outside_find_scheme(const S7Reader *reader, const SeamWalk *walk, size_t host);
