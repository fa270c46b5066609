#include "tables.h"

#include <string.h>

#include "kit/memory.h"

bool hotspot_tables_open(JvmTables *tables, const SeamModule *module) {
    const struct {
        const char *symbol;
        void *word;
    } exports[] = {
        {"gHotSpotVMStructs", &tables->fields.entries},
        {"gHotSpotVMStructEntryArrayStride", &tables->fields.stride},
        {"gHotSpotVMStructEntryFieldNameOffset", &tables->fields.name_at},
        {"gHotSpotVMStructEntryTypeNameOffset", &tables->field_owner_at},
        {"gHotSpotVMStructEntryTypeStringOffset", &tables->field_type_at},
        {"gHotSpotVMStructEntryIsStaticOffset", &tables->field_is_static_at},
        {"gHotSpotVMStructEntryOffsetOffset", &tables->field_offset_at},
        {"gHotSpotVMStructEntryAddressOffset", &tables->field_address_at},
        {"gHotSpotVMTypes", &tables->types.entries},
        {"gHotSpotVMTypeEntryArrayStride", &tables->types.stride},
        {"gHotSpotVMTypeEntryTypeNameOffset", &tables->types.name_at},
        {"gHotSpotVMTypeEntrySizeOffset", &tables->type_size_at},
    };
    for (size_t i = 0; i < COUNT(exports); i++) {
        const void *word = seam_module_symbol(module, exports[i].symbol);
        if (!word) {
            return false;
        }
        memcpy(exports[i].word, word, sizeof(uint64_t));
    }
    return tables->fields.stride && tables->types.stride;
}

static const char *text_at(const char *entry, uint64_t offset) {
    return *(const char *const *)(entry + offset);
}

static uint64_t word_at(const char *entry, uint64_t offset) {
    return *(const uint64_t *)(entry + offset);
}

/* The first entry of that name from `entry` on. One without a name ends a table. */
static const char *find_entry(const JvmTable *table, const char *entry, const char *name) {
    for (; text_at(entry, table->name_at); entry += table->stride) {
        if (strcmp(text_at(entry, table->name_at), name) == 0) {
            return entry;
        }
    }
    return NULL;
}

size_t hotspot_tables_size(const JvmTables *tables, const char *type) {
    const char *entry = find_entry(&tables->types, tables->types.entries, type);
    return entry ? word_at(entry, tables->type_size_at) : 0;
}

JvmField hotspot_tables_field(const JvmTables *tables, const char *owner, const char *name) {
    const char *entry = find_entry(&tables->fields, tables->fields.entries, name);
    while (entry && strcmp(text_at(entry, tables->field_owner_at), owner) != 0) {
        entry = find_entry(&tables->fields, entry + tables->fields.stride, name);
    }
    if (!entry) {
        return (JvmField){0};
    }
    const bool is_static = *(const int32_t *)(entry + tables->field_is_static_at);
    const char *type = text_at(entry, tables->field_type_at);
    /* Most pointer types are not in the table. */
    const size_t size = type ? hotspot_tables_size(tables, type) : 0;
    return (JvmField){
        .offset = word_at(entry, is_static ? tables->field_address_at : tables->field_offset_at),
        .size = size && size < sizeof(void *) ? size : sizeof(void *)};
}
