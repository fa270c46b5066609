/* Tells whether a loaded module holds Node.js, and fills in the context. */
#pragma once

#include <seam/adapter.h>

bool node_recognize(const SeamModule *module, void *context);

bool node_is_in(const SeamModule *module);

/* Names the runtime, and warns if its build is not known. */
void node_register(const SeamModule *module, const char *version, bool is_known);
