/* Steps out of the code that has no unwind entries: opcache's generated code, and fibers' ends. */
#pragma once

#include "process.h"

/* Whether a native frame is in code that php_unwind has found to be opcache's. */
bool php_is_generated(const SeamNativeFrame *frame);

bool php_unwind(const SeamWalk *walk, SeamCaller *caller, void *context);
