/* Goes from a goroutine's stack to its thread's, and on to the C that called it. */
#pragma once

#include <seam/runtime.h>

/* Its context is the GoModules. */
SeamUnwinder go_unwind;
