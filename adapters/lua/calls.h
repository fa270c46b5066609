/* Exact call counts, from a hook in every Lua thread. None of this runs without `--calls`. */
#pragma once

#include "api.h"
#include "build.h"

/* The address of the lua_Hook that counts the calls of a Lua with this layout. */
uintptr_t lua_calls_hook(const LuaLayout *layout);

/* Whether the protected call that is starting is a plain pcall's, which needs nothing done. */
bool lua_calls_take_pcall(void);

/*
 * For the start of any other protected call. Leaves the calls of Lua threads that have yielded or
 * failed, neither of which calls a hook.
 */
void lua_calls_refresh(const SeamMemory *memory);
