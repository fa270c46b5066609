#include "tables.h"

#include "kit/modules.h"

static const struct {
    const char *symbol;
    size_t offset;
} exports[JVM_TABLE_EXPORTS] = {
    {"gHotSpotVMStructs", offsetof(JvmTables, fields.entries)},
    {"gHotSpotVMStructEntryArrayStride", offsetof(JvmTables, fields.stride)},
    {"gHotSpotVMStructEntryFieldNameOffset", offsetof(JvmTables, fields.name_at)},
    {"gHotSpotVMStructEntryTypeNameOffset", offsetof(JvmTables, field_owner_at)},
    {"gHotSpotVMStructEntryTypeStringOffset", offsetof(JvmTables, field_type_at)},
    {"gHotSpotVMStructEntryIsStaticOffset", offsetof(JvmTables, field_is_static_at)},
    {"gHotSpotVMStructEntryOffsetOffset", offsetof(JvmTables, field_offset_at)},
    {"gHotSpotVMStructEntryAddressOffset", offsetof(JvmTables, field_address_at)},
    {"gHotSpotVMTypes", offsetof(JvmTables, types.entries)},
    {"gHotSpotVMTypeEntryArrayStride", offsetof(JvmTables, types.stride)},
    {"gHotSpotVMTypeEntryTypeNameOffset", offsetof(JvmTables, types.name_at)},
    {"gHotSpotVMTypeEntrySizeOffset", offsetof(JvmTables, type_size_at)},
};

enum { MOST_ENTRIES = 1 << 14 };

bool hotspot_tables_find(JvmProcess *process, const SeamModule *module) {
    for (size_t i = 0; i < COUNT(exports); i++) {
        process->table_exports[i] = module_address(module, exports[i].symbol);
        if (!process->table_exports[i]) {
            return false;
        }
    }
    return true;
}

bool hotspot_tables_open(JvmTables *tables, const Vm *vm) {
    *tables = (JvmTables){.vm = vm};
    for (size_t i = 0; i < COUNT(exports); i++) {
        READ(vm->memory, vm->process->table_exports[i],
             (uint64_t *)((char *)tables + exports[i].offset));
    }
    return tables->fields.stride && tables->types.stride;
}

static uintptr_t word_at(const JvmTables *tables, uintptr_t entry, uint64_t offset) {
    return read_word(tables->vm->memory, entry + offset);
}

static bool has_text(const JvmTables *tables, uintptr_t text, const char *wanted) {
    char letter = 0;
    while (READ(tables->vm->memory, text++, &letter) && letter == *wanted) {
        if (!*wanted++) {
            return true;
        }
    }
    return false;
}

/* The first entry of that name from `entry` on. One without a name ends a table. */
static uintptr_t find_entry(const JvmTables *tables, const JvmTable *table, uintptr_t entry,
                            const char *name) {
    for (uintptr_t text = 0; (entry - table->entries) / table->stride < MOST_ENTRIES &&
                             (text = word_at(tables, entry, table->name_at));
         entry += table->stride) {
        if (has_text(tables, text, name)) {
            return entry;
        }
    }
    return 0;
}

size_t hotspot_tables_size(const JvmTables *tables, const char *type) {
    const uintptr_t entry = find_entry(tables, &tables->types, tables->types.entries, type);
    return entry ? word_at(tables, entry, tables->type_size_at) : 0;
}

JvmField hotspot_tables_field(const JvmTables *tables, const char *owner, const char *name) {
    const JvmTable *fields = &tables->fields;
    uintptr_t entry = find_entry(tables, fields, fields->entries, name);
    while (entry && !has_text(tables, word_at(tables, entry, tables->field_owner_at), owner)) {
        entry = find_entry(tables, fields, entry + fields->stride, name);
    }
    if (!entry) {
        return (JvmField){0};
    }
    const bool is_static = (int32_t)word_at(tables, entry, tables->field_is_static_at);
    const uintptr_t type_name = word_at(tables, entry, tables->field_type_at);
    char type[96] = "";
    if (type_name) {
        read_string(tables->vm->memory, type_name, type, sizeof type);
    }
    /* Most pointer types are not in the table. */
    const size_t size = hotspot_tables_size(tables, type);
    return (JvmField){
        .offset =
            word_at(tables, entry, is_static ? tables->field_address_at : tables->field_offset_at),
        .size = size && size < sizeof(void *) ? size : sizeof(void *)};
}

JvmFlag hotspot_tables_flag(const JvmTables *tables, const char *wanted) {
    enum { ORIGIN_MASK = 15 };
    const Vm *vm = tables->vm;
    const JvmField name = hotspot_tables_field(tables, "JVMFlag", "_name");
    const size_t size = hotspot_tables_size(tables, "JVMFlag");
    size_t left = hotspot_get(vm, 0, hotspot_tables_field(tables, "JVMFlag", "numFlags"));
    for (uintptr_t flag = hotspot_get(vm, 0, hotspot_tables_field(tables, "JVMFlag", "flags"));
         left > 0 && left < MOST_ENTRIES; left--, flag += size) {
        if (has_text(tables, hotspot_get(vm, flag, name), wanted)) {
            return (JvmFlag){
                hotspot_get(vm, flag, hotspot_tables_field(tables, "JVMFlag", "_addr")),
                !(hotspot_get(vm, flag, hotspot_tables_field(tables, "JVMFlag", "_flags")) &
                  ORIGIN_MASK)};
        }
    }
    return (JvmFlag){0};
}
