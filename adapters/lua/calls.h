/* Exact call counts, from a hook in every Lua thread. None of this runs without `--calls`. */
#pragma once

#include "api.h"
#include "build.h"

/* `event` is a lua_Debug, which starts with the event's kind. */
void lua_count_event(lua_State *state, const int *event);

/* Whether the protected call that is starting is a plain pcall's, which needs nothing done. */
bool lua_calls_take_pcall(void);

/*
 * For the start of any other protected call. Leaves the calls of Lua threads that have yielded or
 * failed, neither of which calls a hook.
 */
void lua_calls_refresh(const SeamMemory *memory);
