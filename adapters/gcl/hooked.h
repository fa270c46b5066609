/* The context, for the hooks, which GCL calls with no argument of ours. */
#pragma once

#include "process.h"

extern GclProcess *gcl_hooked;

/* Names all code that still waits for it. */
void gcl_finish_naming(void);
