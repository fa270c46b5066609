/* Finds the layout that an s7 host publishes. */
#pragma once

#include <seam/adapter.h>

#include "s7/layout.h"

/* The adapter's context. The layout is only as trustworthy as the rest of the process's memory. */
typedef struct S7Host {
    uintptr_t published; /* where the process has the layout */
    S7Layout layout;
} S7Host;

bool s7_outside_recognize(const SeamModule *module, void *context);
