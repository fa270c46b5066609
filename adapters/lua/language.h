/* What the `seam` command knows of Lua. */
#pragma once

#include <seam/adapter.h>

#define LUA_ADAPTER_NAME "lua"

/* The releases whose sources layout.h has been checked against. */
#define LUA_RELEASES "5.4.2 to 5.4.8"
enum { LUA_FIRST_RELEASE = 2, LUA_LAST_RELEASE = 8 };

extern const SeamLanguage lua_language;
