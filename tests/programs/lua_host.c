/* Embeds any Lua. It is built as a program, and as a library for `answers load_in_turn`. */
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>

#include "program.h"

static const char script[] = "local function spin()\n"
                             "  local stop = host.clock() + 0.15\n"
                             "  repeat for i = 1, 1e4 do end until host.clock() > stop\n"
                             "end\n"
                             "function task() coroutine.yield() spin() end\n"
                             "local function callback() host.crunch() spin() end\n"
                             "function entry() host.each(callback) end\n";

static int host_clock(lua_State *state) {
    lua_pushnumber(state, (double)cpu_now() / 1e9);
    return 1;
}

OPAQUE static int host_crunch(lua_State *state) {
    (void)state;
    burn(150);
    return 0;
}

OPAQUE static void visit(lua_State *state) {
    lua_call(state, 0, 0);
}

OPAQUE static int host_each(lua_State *state) {
    visit(state);
    return 0;
}

#if LUA_VERSION_NUM == 501
#define RESUME(task, from) lua_resume(task, 0)
#elif LUA_VERSION_NUM < 504
#define RESUME(task, from) lua_resume(task, from, 0)
#else
#define RESUME(task, from) lua_resume(task, from, 0, &(int){0})
#endif

OPAQUE static void schedule(lua_State *state) {
    lua_State *task = lua_newthread(state);
    lua_getglobal(task, "task");
    while (RESUME(task, state) == LUA_YIELD) {
    }
}

OPAQUE static void *run_state(void *unused) {
    static const luaL_Reg functions[] = {
        {"clock", host_clock}, {"crunch", host_crunch}, {"each", host_each}, {NULL, NULL}};
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    lua_newtable(state);
    for (const luaL_Reg *each = functions; each->name; each++) {
        lua_pushcfunction(state, each->func);
        lua_setfield(state, -2, each->name);
    }
    lua_setglobal(state, "host");
    CHECK(luaL_dostring(state, script) == 0);
    lua_getglobal(state, "entry");
    lua_call(state, 0, 0);
    schedule(state);
    lua_close(state);
    return unused;
}

__attribute__((visibility("default"))) void run_two_states(void);

void run_two_states(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_state, NULL) == 0);
    run_state(NULL);
    pthread_join(thread, NULL);
}

int main(void) {
    run_two_states();
    return 0;
}
