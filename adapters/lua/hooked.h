/* The context, for the hooks, which Lua and libc call with no argument of ours. */
#pragma once

#include "build.h"

extern LuaProcess *lua_hooked;

/* The build that has code at an address, or NULL. */
LuaBuild *lua_build_at(uintptr_t address);
