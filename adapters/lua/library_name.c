/* Names a C function after the table entry that holds it. */
#include <string.h>

#include "names.h"
#include "objects.h"

/* Bounds the pause that one new function can cause in a program with huge tables. */
enum { MAX_NODES_IN_TABLE_LOG2 = 14, MAX_NODES = 200000 };

typedef struct Search {
    const SeamMemory *memory;
    uintptr_t function;
    Name *name;
    size_t node_count;
} Search;

typedef struct Fields {
    uintptr_t next;
    uintptr_t end;
} Fields;

static Fields open_fields(const Search *search, uintptr_t address) {
    LuaTable table;
    if (!is_object_address(address) || !READ(search->memory, address, &table) ||
        table.type != TYPE_TABLE || table.node_count_log2 > MAX_NODES_IN_TABLE_LOG2) {
        return (Fields){0};
    }
    return (Fields){table.nodes, table.nodes + (sizeof(LuaNode) << table.node_count_log2)};
}

/* Steps to the next entry whose key is a short string. */
static bool next_field(Search *search, Fields *fields, LuaNode *node) {
    while (fields->next < fields->end && search->node_count++ < MAX_NODES &&
           READ(search->memory, fields->next, node)) {
        fields->next += sizeof *node;
        if (node->key_tag == (TYPE_SHORT_STRING | TAG_COLLECTABLE)) {
            return true;
        }
    }
    return false;
}

/* Steps to the next field that holds a table, and copies its key. */
static bool next_table(Search *search, Fields *fields, uintptr_t *table, char key[NAME_SIZE]) {
    LuaNode node;
    while (next_field(search, fields, &node)) {
        if (node.tag == (TYPE_TABLE | TAG_COLLECTABLE)) {
            *table = node.value;
            string_copy(search->memory, node.key, key, NAME_SIZE);
            return true;
        }
    }
    return false;
}

static uintptr_t find_table(Search *search, uintptr_t parent, const char *wanted) {
    char key[NAME_SIZE];
    uintptr_t table = 0;
    for (Fields fields = open_fields(search, parent); next_table(search, &fields, &table, key);) {
        if (strcmp(key, wanted) == 0) {
            return table;
        }
    }
    return 0;
}

/* A binding may make all its functions as closures of one C function, which then has no name. */
static bool find_function(Search *search, uintptr_t table) {
    LuaNode found = {0};
    LuaNode node;
    for (Fields fields = open_fields(search, table); next_field(search, &fields, &node);) {
        if (value_c_function(search->memory, (LuaValue){node.value, node.tag}) !=
            search->function) {
            continue;
        }
        if (found.value && found.value != node.value) {
            search->node_count = MAX_NODES;
            return false;
        }
        found = node;
    }
    return found.value && string_copy(search->memory, found.key, search->name->name, NAME_SIZE) > 0;
}

/* Looks in each table that `parent` holds, but for `globals`. Its key becomes the prefix. */
static bool find_in_children(Search *search, uintptr_t parent, uintptr_t globals,
                             bool are_metatables) {
    uintptr_t table = 0;
    search->name->is_method = are_metatables;
    for (Fields fields = open_fields(search, parent);
         next_table(search, &fields, &table, search->name->prefix);) {
        if (table != globals &&
            (find_function(search, table) ||
             (are_metatables && find_function(search, find_table(search, table, "__index"))))) {
            return true;
        }
    }
    *search->name = (Name){0};
    return false;
}

/* The pristine state has globals such as "file:read", and "ipairs " beside "ipairs". */
static void split_global(Name *name) {
    name->name[strcspn(name->name, " ")] = '\0';
    const size_t length = strcspn(name->name, ".:");
    if (name->name[length] == '\0') {
        return;
    }
    name->is_method = name->name[length] == ':';
    *(char *)mempcpy(name->prefix, name->name, length) = '\0';
    memmove(name->name, name->name + length + 1, strlen(name->name + length));
}

uintptr_t library_function(const SeamMemory *memory, uintptr_t global, const char *module,
                           const char *name) {
    Search search = {.memory = memory};
    LuaValue registry = {0};
    LuaNode node;
    READ(memory, global + GLOBAL_REGISTRY, &registry);
    const uintptr_t modules = find_table(&search, registry.value, "_LOADED");
    for (Fields fields = open_fields(&search, find_table(&search, modules, module));
         next_field(&search, &fields, &node);) {
        char key[NAME_SIZE];
        if (string_copy(memory, node.key, key, sizeof key) > 0 && strcmp(key, name) == 0) {
            return value_c_function(memory, (LuaValue){node.value, node.tag});
        }
    }
    return 0;
}

bool library_name(const SeamMemory *memory, uintptr_t global, uintptr_t function, Name *name) {
    Search search = {.memory = memory, .function = function, .name = name};
    LuaValue registry;
    if (!READ(memory, global + GLOBAL_REGISTRY, &registry)) {
        return false;
    }
    const uintptr_t modules = find_table(&search, registry.value, "_LOADED");
    const uintptr_t globals = find_table(&search, modules, "_G");
    if (find_in_children(&search, modules, globals, false)) {
        return true;
    }
    if (find_function(&search, globals)) {
        split_global(name);
        return true;
    }
    return find_function(&search, modules) ||
           find_in_children(&search, registry.value, globals, true) ||
           find_in_children(&search, globals, globals, false);
}
