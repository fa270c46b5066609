/* Lua's tables, for common/table_search.c to search. */
#include "common/table_search.h"
#include "names.h"
#include "objects.h"

static Fields open_table(const void *context, uintptr_t address) {
    enum { TABLE_HEAD = 48, MAX_NODE_COUNT_LOG2 = 31 };
    const LuaVm *vm = context;
    uint8_t table[TABLE_HEAD];
    if (!READ(vm->memory, address, &table) || table[OBJECT_TYPE] != TYPE_TABLE) {
        return (Fields){0};
    }
    const unsigned log2 = table[vm->layout->table_node_count_log2];
    return (Fields){word_at(table, vm->layout->table_nodes),
                    log2 <= MAX_NODE_COUNT_LOG2 ? (size_t)1 << log2 : 0};
}

static bool read_field(const void *context, uintptr_t address, Field *field) {
    enum { LARGEST_NODE = 40 };
    const LuaVm *vm = context;
    uint8_t node[LARGEST_NODE];
    if (!vm->memory->read(vm->memory, address, node, vm->layout->node_size) ||
        (node[vm->layout->node_key_tag] & ~TAG_COLLECTABLE) != TYPE_STRING) {
        return false;
    }
    const LuaValue value = {word_at(node, 0), node[offsetof(LuaValue, tag)]};
    *field = (Field){.key = word_at(node, vm->layout->node_key),
                     .table = value_type(value) == TYPE_TABLE ? value.value : 0,
                     .code = value_code(vm, value).c_function};
    field->closure = field->code ? value.value : 0;
    return true;
}

static size_t copy_string(const void *vm, uintptr_t string, char *to, size_t capacity) {
    return lua_string_copy(vm, string, to, capacity);
}

static StateTables find_tables(const LuaVm *vm, uintptr_t global) {
    const uintptr_t registry =
        global ? read_word(vm->memory, global + vm->layout->global_registry) : 0;
    return (StateTables){vm, registry, vm->layout->node_size, open_table, read_field, copy_string};
}

uintptr_t lua_library_function(const LuaVm *vm, uintptr_t global, const char *module,
                               const char *name) {
    const StateTables tables = find_tables(vm, global);
    return lua_search_code(&tables, module, name);
}

bool lua_library_name(const LuaVm *vm, uintptr_t global, uintptr_t function, Name *name) {
    const StateTables tables = find_tables(vm, global);
    return lua_search_name(&tables, function, name);
}
