/* Describes functions, sources, symbols and runtimes to the collector. */
#pragma once

#include <seam/runtime.h>
#include <string.h>

#include "wire/wire.h"

/* Copies a public struct. A caller built with an older header has a shorter one, or gives NULL. */
#define COPY_SIZED(to, from)      \
    (memset(to, 0, sizeof *(to)), \
     (from) ? memcpy(to, from, (from)->size < sizeof *(to) ? (from)->size : sizeof *(to)) : (to))

/* Defines a scope or a measure. Its samples go to `layer`, unless that is NATIVE. */
SeamFunction definitions_add_scope(const char *name, const char *file, uint32_t line,
                                   SeamLayer layer);

/* Copies bytes that may not be readable. Returns zero if there are none, or it cannot. */
WireId definitions_add_blob(const SeamMemory *memory, uintptr_t address, size_t length);

/* Returns a whole copy of `info`, with all its capabilities in `capabilities`. */
SeamRuntimeInfo definitions_add_runtime(const SeamRuntimeInfo *info);
