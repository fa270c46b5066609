/* Adds the script frames of CPython to a sample. */
#pragma once

#include <seam/runtime.h>

/* Adds the sampled thread's Python frames, the builtins that they call, and a wait for the GIL. */
SeamWalker python_walk;
