/* Runs a private Lua state, to learn which native functions do what. */
#pragma once

#include "build.h"

/* Runs a private Lua state to fill `build` in and mark the VM's code. Returns false if it cannot.
 */
bool lua_calibrate(LuaBuild *build, const SeamModule *module);
