/*
 * The layout and the reader of a process's table of loads (record/script_loads.h). The collector
 * reads it too, for the functions that it defines as it walks a blocked thread. All of it is
 * signal-safe.
 */
#pragma once

#include <seam/runtime.h>

#include "wire/loads.h"

enum { LOAD_TABLE_BUCKETS = 512 };

/* Its directory follows it. Loads are only ever added, so they can be read at any time. */
typedef struct Load {
    uintptr_t next;    /* in its bucket, which starts with the latest */
    uintptr_t earlier; /* of the same path */
    uint64_t path;     /* these two are hashes */
    uint64_t directory;
    WireLoad wire;
    bool is_outdated; /* a later load of its path could not be noted */
} Load;

typedef struct LoadTable {
    const SeamMemory *memory;
    uintptr_t buckets; /* zero if there is no table */
} LoadTable;

/* It is the same with and without a leading "./". */
uint64_t load_hash(const char *path);

/* Returns the address of the latest load of a path, and copies it. Zero if there is none. */
uintptr_t load_table_find(LoadTable table, uint64_t path, Load *load);

/* As seam_file_is_ambiguous. */
bool load_table_is_ambiguous(LoadTable table, const char *file);

/*
 * Fills in the loads that a function can have come from, and the addresses of their directories.
 * Returns false if its file is no relative path that has been opened.
 */
bool load_table_list(LoadTable table, const SeamFunctionInfo *info, WireLoads *loads,
                     uintptr_t directories[WIRE_MAX_LOADS]);
