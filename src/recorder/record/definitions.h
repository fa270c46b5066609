/* The parts of seam/runtime.h that describe things to the collector. */
#pragma once

#include <seam/runtime.h>
#include <string.h>

#include "wire/wire.h"

/*
 * Copies a public struct. A caller built against an older header has a shorter one, or gives NULL.
 */
#define COPY_SIZED(to, from)      \
    (memset(to, 0, sizeof *(to)), \
     (from) ? memcpy(to, from, (from)->size < sizeof *(to) ? (from)->size : sizeof *(to)) : (to))

/* Notes the working directory: a script's path may be relative to it after a chdir. */
void definitions_start(void);

/* Defines a scope or a measure. Its samples go to `layer`, unless that is NATIVE. */
SeamFunction definitions_add_scope(const char *name, const char *file, uint32_t line,
                                   SeamLayer layer);

/* Copies bytes that may not be readable. Returns zero if there are none, or it cannot. */
WireId definitions_add_blob(const void *bytes, size_t length);

void definitions_add_runtime(const SeamRuntimeInfo *info);

/* The address of the latest runtime that has `opens_scripts`, or zero. */
uintptr_t definitions_script_opener(void);
