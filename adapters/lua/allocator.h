/* Reports Lua's allocations, for `seam record --alloc`. */
#pragma once

#include "build.h"

/* For a state that is being made. */
void lua_report_allocations(const LuaBuild *build, lua_State *state);
