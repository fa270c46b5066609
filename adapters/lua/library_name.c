/* Lua's tables, for common/table_search.c to search. */
#include "common/table_search.h"
#include "names.h"
#include "objects.h"

static Fields open_table(const SeamMemory *memory, uintptr_t address) {
    enum { MAX_NODE_COUNT_LOG2 = 31 };
    LuaTable table;
    const bool is_table = READ(memory, address, &table) && table.type == TYPE_TABLE &&
                          table.node_count_log2 <= MAX_NODE_COUNT_LOG2;
    return is_table ? (Fields){table.nodes, (size_t)1 << table.node_count_log2} : (Fields){0};
}

static bool read_field(const SeamMemory *memory, uintptr_t address, Field *field) {
    LuaNode node;
    if (!READ(memory, address, &node) || node.key_tag != (TYPE_SHORT_STRING | TAG_COLLECTABLE)) {
        return false;
    }
    *field = (Field){.key = node.key,
                     .table = node.tag == (TYPE_TABLE | TAG_COLLECTABLE) ? node.value : 0,
                     .code = value_c_function(memory, (LuaValue){node.value, node.tag})};
    field->closure = field->code ? node.value : 0;
    return true;
}

static StateTables find_tables(const SeamMemory *memory, uintptr_t global) {
    static const TableLayout layout = {sizeof(LuaNode), open_table, read_field, lua_string_copy};
    LuaValue registry = {0};
    READ(memory, global + GLOBAL_REGISTRY, &registry);
    return (StateTables){&layout, memory, registry.value};
}

uintptr_t lua_library_function(const SeamMemory *memory, uintptr_t global, const char *module,
                               const char *name) {
    const StateTables tables = find_tables(memory, global);
    return lua_search_code(&tables, module, name);
}

bool lua_library_name(const SeamMemory *memory, uintptr_t global, uintptr_t function, Name *name) {
    const StateTables tables = find_tables(memory, global);
    return lua_search_name(&tables, function, name);
}
