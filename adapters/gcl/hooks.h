/* Installs the hooks that run inside GCL. */
#pragma once

#include <seam/adapter.h>

void gcl_hook(const SeamModule *module, void *context);
