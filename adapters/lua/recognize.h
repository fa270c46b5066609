#pragma once

#include <seam/adapter.h>

bool lua_recognize(const SeamModule *module, void *context);
