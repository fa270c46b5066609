/* Tells whether a loaded module holds LuaJIT, and fills in the context. */
#pragma once

#include <seam/adapter.h>

bool luajit_recognize(const SeamModule *module, void *context);
