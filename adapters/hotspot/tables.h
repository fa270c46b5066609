/* The tables in which libjvm describes its own types for debuggers. Its constructors fill them. */
#pragma once

#include "process.h"

typedef struct JvmTable {
    const char *entries;
    uint64_t stride;
    uint64_t name_at;
} JvmTable;

typedef struct JvmTables {
    JvmTable fields;
    uint64_t field_owner_at;
    uint64_t field_type_at;
    uint64_t field_is_static_at;
    uint64_t field_offset_at;
    uint64_t field_address_at;
    JvmTable types;
    uint64_t type_size_at;
} JvmTables;

/* Returns false if the module does not export them all. */
bool hotspot_tables_open(JvmTables *tables, const SeamModule *module);

JvmField hotspot_tables_field(const JvmTables *tables, const char *owner, const char *name);

/* Zero if there is no such type. */
size_t hotspot_tables_size(const JvmTables *tables, const char *type);
