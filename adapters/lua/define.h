/* Describes Lua's functions to Seam, once each. */
#pragma once

#include "build.h"
#include "kit/cache.h"
#include "objects.h"

/* A Lua function that has been found running. */
typedef struct LuaFunction {
    const LuaProto *proto;
    const LuaThread *thread;
    const LuaCall *call;
    const LuaBuild *build;
} LuaFunction;

/* The key of the chunk name seen last. It starts zeroed, and holds until a chunk is loaded. */
typedef struct ChunkCache {
    uintptr_t source;
    uint64_t key;
} ChunkCache;

/* The slow part of define_lua_function. */
SeamFunction lua_describe_function(const LuaVm *vm, const LuaFunction *function,
                                   const ChunkCache *chunk);

/*
 * Tells a function from any other that has been at its address. A walk waits for this at each
 * frame, so the parts are multiplied side by side, and the result still needs seam_key_add.
 */
static inline uint64_t proto_identity(const LuaVm *vm, const LuaProto *proto, ChunkCache *chunk) {
    const uint64_t shape =
        ((uint64_t)proto->line << 32 | proto->last_line) ^ (uint64_t)proto->code_size << 48;
    const uint64_t own = proto->address * UINT64_C(0xbf58476d1ce4e5b9) +
                         proto->code * UINT64_C(0x94d049bb133111eb) +
                         shape * UINT64_C(0xd6e8feb86659fd93);
    if (__builtin_expect(chunk->source != proto->source, 0)) {
        *chunk = (ChunkCache){proto->source, lua_string_key(vm, proto->source)};
    }
    return chunk->key + own;
}

/* What its handle is cached under. */
static inline uint64_t proto_key(const LuaVm *vm, const LuaProto *proto, ChunkCache *chunk) {
    return seam_key_add(proto_identity(vm, proto, chunk), 0);
}

static inline SeamFunction define_lua_function(const LuaVm *vm, const LuaFunction *function,
                                               ChunkCache *chunk) {
    return CACHED(proto_key(vm, function->proto, chunk),
                  lua_describe_function(vm, function, chunk));
}

/* `global` is the global state in which the C function has been found running. */
SeamFunction lua_define_c_function(const LuaVm *vm, const LuaBuild *build, uintptr_t global,
                                   uintptr_t function);
