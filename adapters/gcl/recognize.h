/* Tells whether a loaded module holds GCL, and fills in the context. */
#pragma once

#include <seam/adapter.h>

bool gcl_recognize(const SeamModule *module, void *context);
