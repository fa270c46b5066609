/* Hooks each Lua state as its host creates it. */
#pragma once

#include "build.h"

/* Has each state that the module makes from now on count calls and report blocks, as is wanted. */
void lua_intercept(LuaBuild *build, const SeamModule *module);
