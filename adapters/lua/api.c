#include "api.h"

#include "code_range.h"

bool lua_api_load(LuaApi *api, const SeamModule *module) {
#define LOAD(name) (api->name = (__typeof__(api->name))seam_module_symbol(module, #name))
    return LOAD(lua_newstate) && LOAD(lua_close) && LOAD(lua_gc) && LOAD(lua_checkstack) &&
           LOAD(lua_settop) && LOAD(lua_newuserdatauv) && LOAD(lua_pushcclosure) &&
           LOAD(lua_callk) && LOAD(lua_pcallk) && LOAD(luaL_loadstring) && LOAD(luaL_requiref);
#undef LOAD
}

void lua_api_open_libraries(const LuaApi *api, const SeamModule *module, lua_State *state) {
    for (size_t i = 0; i < COUNT(lua_libraries); i++) {
        LuaCFunction *open = (LuaCFunction *)seam_module_symbol(module, lua_libraries[i].opener);
        if (open) {
            api->luaL_requiref(state, lua_libraries[i].name, open, true);
            api->lua_settop(state, 0);
        }
    }
}
