#include "coroutines.h"

#include "objects.h"

typedef struct Running {
    LuaThread thread;
    LuaCall call; /* the innermost */
    bool is_main;
} Running;

static LuaActivity read_running(const SeamMemory *memory, uintptr_t address, Running *running) {
    if (!lua_thread_read(memory, address, &running->thread, &running->is_main) ||
        !READ(memory, running->thread.call, &running->call)) {
        return LUA_NO_THREAD;
    }
    if (running->thread.status != THREAD_RUNNABLE || !running->call.previous) {
        return LUA_STOPPED;
    }
    return running->call.status & CALL_IS_C ? LUA_IN_C : LUA_IN_LUA;
}

/* The thread that a C call would resume: coroutine.wrap's upvalue, or coroutine.resume's argument.
 */
static uintptr_t find_operand(const SeamMemory *memory, const Running *running) {
    LuaValue function;
    LuaValue operand;
    if (!call_function(memory, &running->thread, &running->call, &function)) {
        return 0;
    }
    const uintptr_t place = function.tag == (TYPE_C_CLOSURE | TAG_COLLECTABLE)
                                ? function.value + FIRST_UPVALUE
                                : running->call.function + SLOT_SIZE;
    return READ(memory, place, &operand) && operand.tag == (TYPE_THREAD | TAG_COLLECTABLE)
               ? operand.value
               : 0;
}

/*
 * A call such as debug.traceback may name a thread that is further out. The list then leads back to
 * the thread that made the call, and ends there.
 */
static bool close_loop(LuaResumed *resumed, uintptr_t first, uintptr_t next) {
    for (size_t count = 0; count <= resumed->count; count++) {
        if (next == (count > 0 ? resumed->threads[count - 1] : first)) {
            resumed->count = count;
            return true;
        }
    }
    return false;
}

static void follow(const SeamMemory *memory, Running running, uintptr_t first,
                   LuaResumed *resumed) {
    for (LuaActivity activity = LUA_IN_C; activity == LUA_IN_C && resumed->count < MAX_RESUMED;) {
        const uintptr_t next = find_operand(memory, &running);
        activity = read_running(memory, next, &running);
        resumed->is_torn = next && (activity == LUA_NO_THREAD || activity == LUA_STOPPED);
        if (!next || resumed->is_torn || running.is_main || close_loop(resumed, first, next)) {
            return;
        }
        resumed->threads[resumed->count++] = next;
    }
}

LuaActivity lua_find_resumed(const SeamMemory *memory, uintptr_t address, LuaResumed *resumed) {
    Running running;
    const LuaActivity activity = read_running(memory, address, &running);
    resumed->count = 0;
    resumed->is_torn = false;
    if (activity == LUA_IN_C) {
        follow(memory, running, address, resumed);
    }
    return activity;
}
