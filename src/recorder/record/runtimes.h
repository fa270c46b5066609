/* The runtimes that this process has registered. All of it is signal-safe. */
#pragma once

#include <seam/runtime.h>

#include "wire/walkers.h"

/*
 * Calls a walker and an unwinder, either of which may be NULL, at each sample from now on. `name`
 * is that of the adapter by which the command walks blocked threads, or NULL. Returns false if
 * there are too many.
 */
bool runtimes_add_walker(SeamWalker *walk, SeamUnwinder *unwind, void *context, const char *name);

/* The same for an adapter's `name_thread`, which the second calls for the calling thread. */
void runtimes_add_thread_namer(SeamWalker *name_thread, void *context);
void runtimes_name_thread(const SeamMemory *memory);

void runtimes_walk(SeamWalk *walk);
bool runtimes_unwind(const SeamWalk *walk, SeamCaller *caller);

/* Whether seam_unwind_override has been called for it. */
bool runtimes_override(uintptr_t function);

/* Whether any runtime has declared it. */
bool runtimes_have(SeamCapability capability);

/* The address of the latest runtime that has SEAM_OPENS_SCRIPTS, or zero. */
uintptr_t runtimes_script_opener(void);

/* What the command reads to walk a blocked thread. */
WireWalkers *runtimes_remote_table(void);
