/* Describes Lua's functions to Seam, once each. */
#pragma once

#include "build.h"
#include "objects.h"

/* A Lua function that has been found running. */
typedef struct LuaFunction {
    uintptr_t address; /* of its LuaProto */
    const LuaProto *proto;
    const LuaThread *thread;
    const LuaCall *call;
} LuaFunction;

/* The key of the chunk name seen last. It holds for one walk, and starts zeroed. */
typedef struct ChunkCache {
    uintptr_t source;
    uint64_t key;
} ChunkCache;

/* The slow part of define_lua_function. */
SeamFunction describe_lua_function(const SeamMemory *memory, const LuaFunction *function,
                                   const ChunkCache *chunk);

static inline SeamFunction define_lua_function(const SeamMemory *memory,
                                               const LuaFunction *function, ChunkCache *chunk) {
    const LuaProto *proto = function->proto;
    if (chunk->source != proto->source) {
        *chunk = (ChunkCache){proto->source, string_key(memory, proto->source)};
    }
    const uint64_t shape =
        ((uint64_t)proto->line << 32 | proto->last_line) ^ (uint64_t)proto->code_size << 48;
    const uint64_t key =
        seam_key_add(seam_key_add(chunk->key, function->address), seam_key_add(proto->code, shape));
    SeamFunction handle = seam_recall(key);
    if (!handle) {
        handle = describe_lua_function(memory, function, chunk);
        seam_remember(key, handle);
    }
    return handle;
}

/* `global` is the global state in which the C function has been found running. */
SeamFunction define_c_function(const SeamMemory *memory, const LuaBuild *build, uintptr_t global,
                               uintptr_t function);
