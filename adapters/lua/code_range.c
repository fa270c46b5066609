#include "code_range.h"

#include "kit/modules.h"

const LuaLibrary lua_libraries[LIBRARY_COUNT] = {
    {"_G", "luaopen_base"},
    {"package", "luaopen_package"},
    {"coroutine", "luaopen_coroutine"},
    {"table", "luaopen_table"},
    {"io", "luaopen_io"},
    {"os", "luaopen_os"},
    {"string", "luaopen_string"},
    {"math", "luaopen_math"},
    {"utf8", "luaopen_utf8"},
    {"bit32", "luaopen_bit32"},
    {"debug", "luaopen_debug"},
};

/* Such as lua, lua5.4, liblua.so.5.4 and liblua5.4-c++.so.0. */
static bool is_named_for_lua(const char *path) {
    const char *name = path_base_name(path);
    name += strncmp(name, "lib", 3) == 0 ? 3 : 0;
    return strncmp(name, "lua", 3) == 0 && name[3 + strspn(name + 3, "0123456789.-c+so")] == '\0';
}

static void widen(const SeamModule *module, const char *symbol, uintptr_t *start, uintptr_t *end) {
    const uintptr_t address = module_address(module, symbol);
    if (address && address < *start) {
        *start = address;
    }
    if (address && address >= *end) {
        *end = address + 1;
    }
}

void lua_code_range(const SeamModule *module, uintptr_t *start, uintptr_t *end) {
    /* The linker keeps Lua's object files together. These are the first or last export of each. */
    static const char *const edges[] = {"lua_checkstack",     "lua_upvaluejoin", "luaL_where",
                                        "luaL_checkversion_", "lua_sethook",     "lua_resume",
                                        "lua_yieldk",         "lua_close",       "luaL_openlibs"};
    if (is_named_for_lua(module->path)) {
        *start = module->start;
        *end = module->end;
        return;
    }
    *start = UINTPTR_MAX;
    *end = 0;
    for (size_t i = 0; i < COUNT(edges); i++) {
        widen(module, edges[i], start, end);
    }
    for (size_t i = 0; i < COUNT(lua_libraries); i++) {
        widen(module, lua_libraries[i].opener, start, end);
    }
    *start = *start < *end ? *start : *end;
}
