/* What the `seam` command knows of LuaJIT's Lua. */
#pragma once

#include <seam/adapter.h>

#define LUAJIT_ADAPTER_NAME "luajit"

extern const SeamLanguage luajit_language;
