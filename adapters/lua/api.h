/* The part of Lua's C API that the adapter calls, from the module being attached. */
#pragma once

#include "layout.h"

typedef struct lua_State lua_State;
typedef int LuaCFunction(lua_State *state);
typedef void *LuaAllocator(void *context, void *block, size_t old_size, size_t size);

enum { GC_COLLECT = 2 }; /* an option of lua_gc */

/* Later releases have added arguments at the end of some. Earlier ones never look at those. */
typedef struct LuaApi {
    lua_State *(*lua_newstate)(LuaAllocator *allocate, void *context, unsigned seed);
    void (*lua_close)(lua_State *state);
    int (*lua_gc)(lua_State *state, int option, ...);
    int (*lua_checkstack)(lua_State *state, int room);
    void (*lua_settop)(lua_State *state, int index);
    void *(*lua_newuserdata)(lua_State *state, size_t size, int value_count);
    void (*lua_pushcclosure)(lua_State *state, LuaCFunction *function, int upvalue_count);
    void (*lua_pushstring)(lua_State *state, const char *text);
    void (*lua_call)(lua_State *state, int argument_count, int result_count, intptr_t context,
                     void *continuation);
    int (*lua_pcall)(lua_State *state, int argument_count, int result_count, int handler,
                     intptr_t context, void *continuation);
    int (*luaL_loadstring)(lua_State *state, const char *text);
    /* NULL in 5.1, whose libraries register themselves. */
    void (*luaL_requiref)(lua_State *state, const char *name, LuaCFunction *open, int is_global);
} LuaApi;

/* Returns false unless the module exports them all. */
bool lua_api_load(LuaApi *api, const SeamModule *module);

/* Opens the standard libraries. luaL_openlibs might open a host's own too. */
void lua_api_open_libraries(const LuaApi *api, const SeamModule *module, lua_State *state);
