/* Lua 5.4, in a program or library that exports its C API. */
#pragma once

#include <seam/runtime.h>

#define LUA_ADAPTER_NAME "lua"

/* The releases whose sources layout.h has been checked against. */
#define LUA_ADAPTER_RELEASES "5.4.2 to 5.4.8"
enum { LUA_ADAPTER_FIRST_RELEASE = 2, LUA_ADAPTER_LAST_RELEASE = 8 };

void lua_adapter_attach(const SeamModule *module);

extern const SeamLanguage lua_adapter_language;
