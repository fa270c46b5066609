/* Tells whether a loaded module holds Node.js, and fills in the context. */
#pragma once

#include <seam/adapter.h>

bool node_recognize(const SeamModule *module, void *context);
