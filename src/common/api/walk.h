/* What lies behind a SeamWalk: the native frames, and the script frames that walkers have added. */
#pragma once

#include "walk/unwind.h"
#include "wire/wire.h"

typedef struct Walk {
    SeamWalk shown; /* first, so that the functions of runtime.h can find the rest */
    NativeStack native;
    const SeamMemory *stack_memory; /* where the native frames have saved registers */
    size_t returned;         /* how many of the innermost native frames walkers are not shown */
    WireScriptFrame *script; /* WIRE_MAX_FRAMES of them, or NULL if script frames are not kept */
    size_t script_count;
    bool script_is_cut;
} Walk;

/* Put these around the calls of walkers. The first drops any script frames that the walk has. */
void walk_begin_script(Walk *walk);
void walk_end_script(Walk *walk);

/* Fills in the fields of a sample that describe its frames. */
void walk_describe(const Walk *walk, WireSample *sample);

/* Writes the frames that follow such a sample, which take wire_frames_size bytes. */
void walk_encode(const Walk *walk, WireNativeFrame *to);
