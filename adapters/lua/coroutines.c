#include "coroutines.h"

typedef struct Running {
    LuaThread thread;
    LuaCall call; /* the innermost */
} Running;

static LuaActivity read_running(const LuaVm *vm, uintptr_t address, Running *running) {
    if (!lua_thread_read(vm, address, &running->thread) ||
        !call_read(vm, &running->thread, running->thread.call, &running->call)) {
        return LUA_NO_THREAD;
    }
    if (!running->thread.is_runnable || !running->call.previous) {
        return LUA_STOPPED;
    }
    return running->call.is_c ? LUA_IN_C : LUA_IN_LUA;
}

/* The thread that a C call would resume: coroutine.wrap's upvalue, or its first argument. */
static uintptr_t find_operand(const LuaVm *vm, const Running *running) {
    const LuaValue function = call_function(vm, &running->thread, &running->call);
    uint8_t upvalue_count = 0;
    LuaValue operand;
    if (value_type(function) != TYPE_LIGHT_C_FUNCTION &&
        !READ(vm->memory, function.value + vm->layout->closure_upvalue_count, &upvalue_count)) {
        return 0;
    }
    const uintptr_t place = upvalue_count > 0
                                ? function.value + vm->layout->closure_code + sizeof(uintptr_t)
                                : running->call.slot + SLOT_SIZE;
    return READ(vm->memory, place, &operand) && value_type(operand) == TYPE_THREAD ? operand.value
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

static void follow(const LuaVm *vm, Running running, uintptr_t first, LuaResumed *resumed) {
    for (LuaActivity activity = LUA_IN_C; activity == LUA_IN_C && resumed->count < MAX_RESUMED;) {
        const uintptr_t next = find_operand(vm, &running);
        activity = read_running(vm, next, &running);
        resumed->is_torn = next && (activity == LUA_NO_THREAD || activity == LUA_STOPPED);
        if (!next || resumed->is_torn || running.thread.is_main ||
            close_loop(resumed, first, next)) {
            return;
        }
        resumed->threads[resumed->count++] = next;
    }
}

LuaActivity lua_find_resumed(const LuaVm *vm, uintptr_t address, LuaResumed *resumed) {
    Running running;
    const LuaActivity activity = read_running(vm, address, &running);
    resumed->count = 0;
    resumed->is_torn = false;
    if (activity == LUA_IN_C) {
        follow(vm, running, address, resumed);
    }
    return activity;
}
