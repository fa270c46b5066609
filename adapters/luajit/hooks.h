/* Installs the hooks that run inside LuaJIT. */
#pragma once

#include <seam/adapter.h>

void luajit_hook(const SeamModule *module, void *context);
