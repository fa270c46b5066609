/*
 * Checked readers of Lua's objects. Each fails if the memory does not hold what it should. Those
 * that run for every frame of every sample are inline.
 */
#pragma once

#include "layout.h"

bool lua_thread_read(const SeamMemory *memory, uintptr_t address, LuaThread *thread, bool *is_main);

static inline bool proto_read(const SeamMemory *memory, uintptr_t address, LuaProto *proto) {
    return is_object_address(address) && READ(memory, address, proto) && proto->type == TYPE_PROTO;
}

/* The line of the instruction at `offset`. Zero in a stripped chunk. */
uint32_t lua_proto_line(const SeamMemory *memory, const LuaProto *proto, uint32_t offset);

static inline uintptr_t closure_code(const SeamMemory *memory, LuaValue value, int type) {
    LuaClosure closure;
    const bool is_closure = value.tag == (type | TAG_COLLECTABLE) &&
                            READ(memory, value.value, &closure) && closure.type == type;
    return is_closure ? closure.code : 0;
}

/* The LuaProto that a value runs, or zero. */
static inline uintptr_t value_proto(const SeamMemory *memory, LuaValue value) {
    return closure_code(memory, value, TYPE_LUA_CLOSURE);
}

/* The C function that a value runs, or zero. */
static inline uintptr_t value_c_function(const SeamMemory *memory, LuaValue value) {
    return value.tag == TYPE_LIGHT_C_FUNCTION ? value.value
                                              : closure_code(memory, value, TYPE_C_CLOSURE);
}

/* The value that a call is running. */
static inline bool call_function(const SeamMemory *memory, const LuaThread *thread,
                                 const LuaCall *call, LuaValue *function) {
    /* From 5.4.5 on, a thread that is moving its stack turns pointers into offsets meanwhile. */
    if (__builtin_expect(call->function < thread->stack, 0) &&
        call->function < thread->stack_end - thread->stack) {
        return READ(memory, thread->stack + call->function, function);
    }
    return READ(memory, call->function, function);
}

/* Copies as much of a string as fits, with a zero byte after it. Returns its whole length. */
size_t lua_string_copy(const SeamMemory *memory, uintptr_t address, char *to, size_t capacity);

/* Empty if it is no string. */
Text lua_string_text(const SeamMemory *memory, uintptr_t address);

/* A key for seam_remember, from a string's text. */
uint64_t lua_string_key(const SeamMemory *memory, uintptr_t address);
