/*
 * s7's stack has no record of calls. Each entry is a step that is waiting for a value, with the let
 * in which it will go on. Neighbouring entries whose lets belong to one call make one frame.
 */
#pragma once

#include <seam/runtime.h>

void s7_outside_walk(SeamWalk *walk, void *context);
