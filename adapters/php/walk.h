/* The walker. */
#pragma once

#include <seam/runtime.h>

void php_walk(SeamWalk *walk, void *context);
