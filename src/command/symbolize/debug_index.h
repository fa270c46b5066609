/*
 * Finds the unit and the function at an address in DWARF. libdw's own look-up needs
 * .debug_aranges, which clang leaves out, and walks a whole unit for each address.
 */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "symbolize/debug_file.h"

typedef struct DebugRange {
    uint64_t start;
    uint64_t end;
    Dwarf_Die die;
    struct DebugUnit *unit;
} DebugRange;

typedef ARRAY(DebugRange) DebugRanges;

typedef struct DebugIndex {
    DebugFile *file;
    DebugRanges ranges; /* of units */
    ARRAY(struct DebugUnit *) units;
} DebugIndex;

typedef ARRAY(Dwarf_Die) Dies;

void debug_index_load(DebugIndex *index, DebugFile *file);
void debug_index_free(DebugIndex *index);

/*
 * Returns the unit's entry or NULL, and adds the function and those inlined there to `functions`,
 * unless that is NULL.
 */
Dwarf_Die *debug_index_find(DebugIndex *index, uint64_t address, Dies *functions);

/* Adds the entries that `die` is nested in to `scopes`, outermost first, without its unit's. */
void debug_scopes_of(Dwarf_Die *die, Dies *scopes);
