/* Puts a thread's Ruby frames among its native ones. */
#pragma once

#include <seam/adapter.h>

void ruby_walk(SeamWalk *walk, void *context);
