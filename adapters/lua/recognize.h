/* Tells whether a loaded module holds Lua, and fills in the context. */
#pragma once

#include <seam/adapter.h>

bool lua_recognize(const SeamModule *module, void *context);
