/* Describes Lua's functions to Seam, once each. */
#pragma once

#include "build.h"
#include "layout.h"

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

SeamFunction define_lua_function(const SeamMemory *memory, const LuaFunction *function,
                                 ChunkCache *chunk);

/* `global` is the global state in which the C function has been found running. */
SeamFunction define_c_function(const SeamMemory *memory, const LuaBuild *build, uintptr_t global,
                               uintptr_t function);
