/* Runs a private Lua state, to learn which native functions do what. */
#pragma once

#include "build.h"

/* Fills `build` in, and marks the VM's code. Returns false if it cannot. */
bool lua_calibrate(LuaBuild *build, const SeamModule *module, const LuaApi *api);
