/* Checked readers of Lua's objects. Each fails if the memory does not hold what it should. */
#pragma once

#include "layout.h"

bool thread_read(const SeamMemory *memory, uintptr_t address, LuaThread *thread, bool *is_main);

bool proto_read(const SeamMemory *memory, uintptr_t address, LuaProto *proto);

/* The line of the instruction at `offset`. Zero in a stripped chunk. */
uint32_t proto_line(const SeamMemory *memory, const LuaProto *proto, uint32_t offset);

/* The LuaProto that a value runs, or zero. */
uintptr_t value_proto(const SeamMemory *memory, LuaValue value);

/* The C function that a value runs, or zero. */
uintptr_t value_c_function(const SeamMemory *memory, LuaValue value);

/* The value that a call is running. */
bool call_function(const SeamMemory *memory, const LuaThread *thread, const LuaCall *call,
                   LuaValue *function);

/* Copies as much of a string as fits, with a zero byte after it. Returns its whole length. */
size_t string_copy(const SeamMemory *memory, uintptr_t address, char *to, size_t capacity);

/* A key for seam_remember, from a string's text. */
uint64_t string_key(const SeamMemory *memory, uintptr_t address);
