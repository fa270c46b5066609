/* Where in its module Lua's code is. */
#pragma once

#include "kit/memory.h"

typedef struct LuaLibrary {
    const char *name;
    const char *opener;
} LuaLibrary;

enum { LIBRARY_COUNT = 11 };

/* The standard libraries. */
extern const LuaLibrary lua_libraries[LIBRARY_COUNT];

/* A program that has Lua linked in keeps its own code outside this range. It may be empty. */
void lua_code_range(const SeamModule *module, uintptr_t *start, uintptr_t *end);
