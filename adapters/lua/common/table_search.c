#include "table_search.h"

/* Bounds the pause that one new function can cause in a program with huge tables. */
enum { MAX_NODES_IN_TABLE = 1 << 14, MAX_NODES = 200000 };

typedef struct Search {
    const StateTables *tables;
    uintptr_t code;
    Name *name;
    size_t node_count;
} Search;

static Fields open_fields(const Search *search, uintptr_t table) {
    const Fields fields = is_object_address(table)
                              ? search->tables->open(search->tables->context, table)
                              : (Fields){0};
    return fields.count <= MAX_NODES_IN_TABLE ? fields : (Fields){0};
}

static bool next_field(Search *search, Fields *fields, Field *field) {
    while (fields->count > 0 && search->node_count++ < MAX_NODES) {
        const uintptr_t node = fields->next;
        *fields = (Fields){node + search->tables->node_size, fields->count - 1};
        if (search->tables->read(search->tables->context, node, field)) {
            return true;
        }
    }
    return false;
}

static bool copy_key(const Search *search, const Field *field, char key[NAME_SIZE]) {
    return search->tables->copy_string(search->tables->context, field->key, key, NAME_SIZE) > 0;
}

static Field find_field(Search *search, uintptr_t table, const char *wanted) {
    char key[NAME_SIZE];
    Field field;
    for (Fields fields = open_fields(search, table); next_field(search, &fields, &field);) {
        if ((field.table || field.code) && copy_key(search, &field, key) &&
            strcmp(key, wanted) == 0) {
            return field;
        }
    }
    return (Field){0};
}

/* A binding may make all its functions as closures of one C function, which then has no name. */
static bool find_function(Search *search, uintptr_t table) {
    Field found = {0};
    Field field;
    for (Fields fields = open_fields(search, table); next_field(search, &fields, &field);) {
        if (field.code != search->code) {
            continue;
        }
        if (found.closure && found.closure != field.closure) {
            search->node_count = MAX_NODES;
            return false;
        }
        found = field;
    }
    return found.closure && copy_key(search, &found, search->name->name);
}

/* Looks in each table that `parent` holds, but for `globals`. Its key becomes the prefix. */
static bool find_in_children(Search *search, uintptr_t parent, uintptr_t globals,
                             bool are_metatables) {
    Field child;
    for (Fields fields = open_fields(search, parent); next_field(search, &fields, &child);) {
        if (child.table && child.table != globals &&
            (find_function(search, child.table) ||
             (are_metatables &&
              find_function(search, find_field(search, child.table, "__index").table)))) {
            search->name->is_method = are_metatables;
            copy_key(search, &child, search->name->prefix);
            return true;
        }
    }
    return false;
}

/* A private state may have globals such as "file:read", and "ipairs " beside "ipairs". */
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

uintptr_t lua_search_code(const StateTables *tables, const char *module, const char *name) {
    Search search = {.tables = tables};
    const uintptr_t modules = find_field(&search, tables->registry, "_LOADED").table;
    return find_field(&search, find_field(&search, modules, module).table, name).code;
}

bool lua_search_name(const StateTables *tables, uintptr_t code, Name *name) {
    Search search = {.tables = tables, .code = code, .name = name};
    const uintptr_t modules = find_field(&search, tables->registry, "_LOADED").table;
    const uintptr_t globals = find_field(&search, modules, "_G").table;
    *name = (Name){0};
    if (find_in_children(&search, modules, globals, false)) {
        return true;
    }
    if (find_function(&search, globals)) {
        split_global(name);
        return true;
    }
    return find_function(&search, modules) ||
           find_in_children(&search, tables->registry, globals, true) ||
           find_in_children(&search, globals, globals, false);
}
