/* Installs the hooks that run inside Node.js. */
#pragma once

#include <seam/adapter.h>

void node_hook(const SeamModule *module, void *context);
