/* Lua 5.1 to 5.5, in any program or library. */
#include "build.h"
#include "conventions.h"
#include "hooks.h"
#include "kit/descriptor.h"
#include "language.h"
#include "recognize.h"
#include "walk.h"

const SeamAdapter lua_adapter = {
    .size = sizeof(SeamAdapter),
    .name = LUA_ADAPTER_NAME,
    .context_size = sizeof(LuaProcess),
    .recognize = lua_recognize,
    .walk = lua_walk,
    .hook = IN_PROGRAM(lua_hook),
    .language = IN_COMMAND(&lua_language),
    .conventions = IN_COMMAND(&lua_conventions),
};
