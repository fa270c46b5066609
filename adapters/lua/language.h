/* What the `seam` command knows of Lua. */
#pragma once

#include <seam/adapter.h>

#define LUA_ADAPTER_NAME "lua"

/* The releases that layouts.inc has. */
#define LUA_RELEASES "5.1.5, 5.2.4, 5.3.3 to 5.3.6, 5.4.2 to 5.4.8 and 5.5.0"

extern const SeamLanguage lua_language;
