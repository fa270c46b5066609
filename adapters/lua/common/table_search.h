/* Names a function after the table entry that holds it. */
#pragma once

#include "description.h"

/* The nodes of a table's hash part that are still to be read. */
typedef struct Fields {
    uintptr_t next;
    size_t count;
} Fields;

/* An entry whose key is a string. What it does not hold is zero. */
typedef struct Field {
    uintptr_t key;
    uintptr_t table;
    uintptr_t closure;
    uintptr_t code; /* what that closure runs */
} Field;

/* The tables of one state, and how to read them. */
typedef struct StateTables {
    const void *context;
    uintptr_t registry;
    size_t node_size;
    Fields (*open)(const void *context, uintptr_t table);
    bool (*read)(const void *context, uintptr_t node, Field *field);
    size_t (*copy_string)(const void *context, uintptr_t string, char *to, size_t capacity);
} StateTables;

/* Looks for a function in the state's modules, globals and metatables. */
bool lua_search_name(const StateTables *tables, uintptr_t code, Name *name);

/* The other way round: the code that a loaded module has under a name, or zero. */
uintptr_t lua_search_code(const StateTables *tables, const char *module, const char *name);
