/* Adds the script frames of Lua to a sample. */
#pragma once

#include <seam/runtime.h>

/* Adds the Lua frames of each build. Its context is a LuaProcess. */
SeamWalker lua_walk;
