/* Installs the hooks that run inside CPython. */
#pragma once

#include <seam/adapter.h>

void python_hook(const SeamModule *module, void *context);
