/*
 * Lua's functions have no names of their own. The best come from the source (scan.c); these are
 * for chunks that have none, and for C functions.
 */
#pragma once

#include "common/description.h"
#include "define.h"

/* What the function was assigned to where it was defined or, failing that, how it was called. */
void lua_bytecode_name(const LuaVm *vm, const LuaFunction *function, Name *name);

/* Looks for a C function in a state's modules, globals and metatables. */
bool lua_library_name(const LuaVm *vm, uintptr_t global, uintptr_t function, Name *name);

/* The other way round: the C function that a loaded module has under a name, or zero. */
uintptr_t lua_library_function(const LuaVm *vm, uintptr_t global, const char *module,
                               const char *name);
