/* Keeps the text of each script that a host gives to Lua or LuaJIT, if that is no file. */
#pragma once

#include <seam/adapter.h>

/* Call it for each module that is loaded. */
void lua_loads_watch(const SeamModule *module);

/* The address of the table of ChunkText. */
uintptr_t lua_loads_table(void);
