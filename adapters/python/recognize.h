/* Tells whether a loaded module holds CPython, and fills in the context. */
#pragma once

#include <seam/adapter.h>

bool python_recognize(const SeamModule *module, void *context);
