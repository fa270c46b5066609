/* Installs the hooks that run inside Lua. */
#pragma once

#include <seam/adapter.h>

void lua_hook(const SeamModule *module, void *context);
