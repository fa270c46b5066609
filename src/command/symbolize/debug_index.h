/*
 * Finds the unit and the function at an address in DWARF, and reads no more than that needs.
 * libdw's own look-up needs .debug_aranges, which clang leaves out, and walks a whole unit for each
 * address.
 */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "base/interner.h"
#include "symbolize/debug_file.h"

/* Some of the code of an entry. */
typedef struct DebugRange {
    uint64_t start;
    uint64_t end;
    void *entry; /* as in Dwarf_Die.addr */
} DebugRange;

typedef ARRAY(DebugRange) DebugRanges;

typedef struct DebugIndex {
    DebugFile *file;
    DebugRanges listed_units; /* from .debug_aranges; each entry is the header's offset */
    DebugRanges all_units;    /* from their own entries, once an address is in none of those */
    bool has_all_units;
    Interner units;  /* from a unit's entry to its functions */
    Interner scopes; /* from any entry to its children */
} DebugIndex;

typedef ARRAY(Dwarf_Die) Dies;

void debug_index_load(DebugIndex *index, DebugFile *file);
void debug_index_free(DebugIndex *index);

/* Returns false if no unit has the address. */
bool debug_index_unit(DebugIndex *index, uint64_t address, Dwarf_Die *unit);

/* Adds the function at an address of `unit`, and then those inlined there. */
void debug_index_functions(DebugIndex *index, Dwarf_Die *unit, uint64_t address, Dies *functions);

/* Adds the entries that `die` is nested in to `scopes`, outermost first, without its unit's. */
void debug_index_scopes(DebugIndex *index, Dwarf_Die *die, Dies *scopes);
