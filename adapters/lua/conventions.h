#pragma once

#include <seam/adapter.h>

extern const SeamConventions lua_conventions;
