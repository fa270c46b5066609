/* The names of LuaJIT's standard functions, as a private state has them. */
#pragma once

#include "../lua/common/description.h"
#include "layout.h"

enum { BUILTIN_KINDS = 256, BUILTINS_IN_LUA = 32, BUILTIN_NAME_SIZE = 40 };

/* By kind, and then those that are written in Lua. */
typedef struct BuiltinNames {
    char entries[BUILTIN_KINDS + BUILTINS_IN_LUA][BUILTIN_NAME_SIZE];
} BuiltinNames;

/* Calls probe(function, name) for each, with a name such as "string.rep" or "file:read". */
extern const char luajit_naming_script[];

/* The first name that a function gets holds. */
void luajit_add_builtin(BuiltinNames *names, const Closure *closure, const char *name);

/* A function that is written in Lua has KIND_LUA, and comes with the last word of its name. */
void luajit_name_builtin(const BuiltinNames *names, unsigned kind, Name *name);
