/* The tables in which libjvm describes its own types for debuggers. Its constructors fill them. */
#pragma once

#include "process.h"

typedef struct JvmTable {
    uintptr_t entries;
    uint64_t stride;
    uint64_t name_at;
} JvmTable;

typedef struct JvmTables {
    const Vm *vm;
    JvmTable fields;
    uint64_t field_owner_at;
    uint64_t field_type_at;
    uint64_t field_is_static_at;
    uint64_t field_offset_at;
    uint64_t field_address_at;
    JvmTable types;
    uint64_t type_size_at;
} JvmTables;

/* Notes where the module has its tables. Returns false if it does not export them all. */
bool hotspot_tables_find(JvmProcess *process, const SeamModule *module);

/* Returns false until the module's constructors have run. */
bool hotspot_tables_open(JvmTables *tables, const Vm *vm);

JvmField hotspot_tables_field(const JvmTables *tables, const char *owner, const char *name);

/* Zero if there is no such type. */
size_t hotspot_tables_size(const JvmTables *tables, const char *type);

/* One of the -XX options. */
typedef struct JvmFlag {
    uintptr_t value; /* its address; zero if this release has no such option */
    bool is_default;
} JvmFlag;

JvmFlag hotspot_tables_flag(const JvmTables *tables, const char *name);
