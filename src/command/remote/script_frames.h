/* Adds script frames to a native stack that was walked from outside. */
#pragma once

#include "remote/adapter_host.h"

/* What lies behind a SeamWalk. */
typedef struct RemoteWalk {
    SeamWalk shown; /* first, so that the functions of runtime.h can find the rest */
    NativeStack native;
    ProcessMemory *memory;
    const StackCopy *copy; /* NULL for a blocked thread */
    size_t returned;       /* how many of the innermost native frames walkers are not shown */
    size_t script_count;
    bool script_is_cut;
    WireScriptFrame script[WIRE_MAX_FRAMES];
} RemoteWalk;

/* Starts one with no frames. `frames` has room for WIRE_MAX_FRAMES. */
void remote_walk_begin(RemoteWalk *walk, ProcessMemory *memory, SeamNativeFrame *frames);

/* For a thread that is still where its native stack says. */
void remote_script_add(RemoteWalk *walk, Observed *observed);

/* For one that has moved since `copy` was made. It may take out native frames that do not fit. */
void remote_script_add_late(RemoteWalk *walk, Observed *observed, const StackCopy *copy,
                            bool has_run_on);
