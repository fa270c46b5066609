#include "api.h"

#include "code_range.h"
#include "kit/hooks.h"

bool lua_api_load(LuaApi *api, const SeamModule *module) {
#define LOAD(name) module_look_up(module, &api->name, #name)
#define LOAD_EITHER(name, suffix) (module_look_up(module, &api->name, #name suffix) || LOAD(name))
    LOAD(luaL_requiref);
    return LOAD(lua_newstate) && LOAD(lua_close) && LOAD(lua_gc) && LOAD(lua_checkstack) &&
           LOAD(lua_settop) && LOAD_EITHER(lua_newuserdata, "uv") && LOAD(lua_pushcclosure) &&
           LOAD(lua_pushstring) && LOAD_EITHER(lua_call, "k") && LOAD_EITHER(lua_pcall, "k") &&
           LOAD(luaL_loadstring);
}

void lua_api_open_libraries(const LuaApi *api, const SeamModule *module, lua_State *state) {
    for (size_t i = 0; i < COUNT(lua_libraries); i++) {
        LuaCFunction *open = (LuaCFunction *)seam_module_symbol(module, lua_libraries[i].opener);
        if (open && api->luaL_requiref) {
            api->luaL_requiref(state, lua_libraries[i].name, open, true);
        } else if (open) {
            api->lua_pushcclosure(state, open, 0);
            api->lua_call(state, 0, 0, 0, NULL);
        }
        api->lua_settop(state, 0);
    }
}
