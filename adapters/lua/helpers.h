/*
 * Finds more of Lua's own functions in a program that has it linked in. Its exports show only
 * roughly where its code is, and it may have none.
 */
#pragma once

#include "build.h"

/* For a sample whose innermost call is one of Lua, which the native frame `host` is running. */
void lua_mark_helpers(const LuaVm *vm, const LuaBuild *build, const SeamWalk *walk, size_t host,
                      uintptr_t thread);
