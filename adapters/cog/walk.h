/*
 * Smalltalk runs on stacks of its own, and the C that it calls starts afresh each time. So a native
 * stack ends at `interpret`, which hosts all the frames of the running Smalltalk process.
 */
#pragma once

#include <seam/runtime.h>

bool cog_unwind(const SeamWalk *walk, SeamCaller *caller, void *context);
void cog_walk(SeamWalk *walk, void *context);
