/* Finds the coroutines that are running by Lua's heap alone, for when native frames are too old. */
#pragma once

#include "objects.h"

enum { MAX_RESUMED = 32 };

/* Each has been resumed by the one before it. */
typedef struct LuaResumed {
    uintptr_t threads[MAX_RESUMED];
    size_t count;
    bool is_torn; /* the next one had stopped by the time that it was read */
} LuaResumed;

typedef enum LuaActivity {
    LUA_NO_THREAD,
    LUA_STOPPED, /* it has yielded, failed or ended */
    LUA_IN_C,    /* its innermost call is of a C function */
    LUA_IN_LUA
} LuaActivity;

/* Lists the coroutines that run inside the thread at `address`, and says what that one does. */
LuaActivity lua_find_resumed(const LuaVm *vm, uintptr_t address, LuaResumed *resumed);
