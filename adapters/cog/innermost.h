/* Finds the innermost Smalltalk calls. Where they are depends on what the thread is running. */
#pragma once

#include "frames.h"

enum { COG_MOST_FRAMELESS = 3 };

typedef struct CogInnermost {
    CogCall
        frameless[COG_MOST_FRAMELESS]; /* primitives, short methods, and those that start or end */
    size_t frameless_count;
    CogCursor rest;
} CogInnermost;

/* `host` is the native frame of `interpret`. */
CogInnermost cog_innermost(const CogVm *vm, const SeamWalk *walk, size_t host);
