#include "symbolize/debug_index.h"

#include <dwarf.h>

#include "base/memory.h"

/* A unit's functions are indexed when an address first falls in it. */
typedef struct DebugUnit {
    bool is_indexed;
    DebugRanges functions;
} DebugUnit;

static int compare_ranges(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const DebugRange *)left)->start, ((const DebugRange *)right)->start);
}

static void add_ranges(DebugRanges *ranges, Dwarf_Die *die, DebugUnit *unit) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        /* Linkers leave the code that they drop at address 0 or 1. */
        if (start > 1 && start < end) {
            ARRAY_PUSH(ranges, (DebugRange){.start = start, .end = end, .die = *die, .unit = unit});
        }
    }
}

static DebugRange *find_range(const DebugRanges *ranges, uint64_t address) {
    const size_t count = ARRAY_COUNT_UP_TO(ranges, &(DebugRange){.start = address}, compare_ranges);
    return count > 0 && address < ranges->items[count - 1].end ? &ranges->items[count - 1] : NULL;
}

void debug_index_load(DebugIndex *index, DebugFile *file) {
    Dwarf_Die die;
    index->file = file;
    for (Dwarf_CU *at = NULL;
         file->dwarf && dwarf_get_units(file->dwarf, at, &at, NULL, NULL, &die, NULL) == 0;) {
        ARRAY_PUSH(&index->units, memory_allocate(1, sizeof(DebugUnit)));
        add_ranges(&index->ranges, &die, *ARRAY_LAST(&index->units));
    }
    ARRAY_SORT(&index->ranges, compare_ranges, NULL);
}

void debug_index_free(DebugIndex *index) {
    ARRAY_EACH(unit, &index->units) {
        ARRAY_FREE(&(*unit)->functions);
        free(*unit);
    }
    ARRAY_FREE(&index->units);
    ARRAY_FREE(&index->ranges);
}

#define EACH_CHILD(child, parent)                                 \
    for (int status = dwarf_child(parent, &(child)); status == 0; \
         status = dwarf_siblingof(&(child), &(child)))

static void index_unit(DebugUnit *unit, Dwarf_Die root) {
    Dies pending = {0};
    ARRAY_PUSH(&pending, root);
    while (pending.count > 0) {
        Dwarf_Die parent = pending.items[--pending.count];
        Dwarf_Die child;
        EACH_CHILD(child, &parent) {
            const int tag = dwarf_tag(&child);
            if (tag == DW_TAG_subprogram) {
                add_ranges(&unit->functions, &child, unit);
            }
            if (tag != DW_TAG_inlined_subroutine && dwarf_haschildren(&child) > 0) {
                ARRAY_PUSH(&pending, child);
            }
        }
    }
    ARRAY_FREE(&pending);
    ARRAY_SORT(&unit->functions, compare_ranges, NULL);
    unit->is_indexed = true;
}

/* Moves `scope` to its block or inlined call that holds `address`. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address) {
    Dwarf_Die child;
    EACH_CHILD(child, scope) {
        const int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

Dwarf_Die *debug_index_find(DebugIndex *index, uint64_t address, Dies *functions) {
    DebugRange *range = find_range(&index->ranges, address);
    if (!range || !functions) {
        return range ? &range->die : NULL;
    }
    if (!range->unit->is_indexed) {
        index_unit(range->unit, debug_file_unit_root(index->file, range->die));
    }
    const DebugRange *function = find_range(&range->unit->functions, address);
    if (function) {
        Dwarf_Die scope = function->die;
        do {
            if (dwarf_tag(&scope) != DW_TAG_lexical_block) {
                ARRAY_PUSH(functions, scope);
            }
        } while (enter_scope(&scope, address));
    }
    return &range->die;
}

void debug_scopes_of(Dwarf_Die *die, Dies *scopes) {
    const Dwarf_Off wanted = dwarf_dieoffset(die);
    Dwarf_Die scope;
    /* Entries are stored in preorder, so the last child that starts before `die` holds it. */
    for (bool is_found = dwarf_diecu(die, &scope, NULL, NULL); is_found;) {
        Dwarf_Die parent = scope;
        Dwarf_Die child;
        EACH_CHILD(child, &parent) {
            if (dwarf_dieoffset(&child) > wanted) {
                break;
            }
            scope = child;
        }
        is_found = scope.addr != parent.addr && scope.addr != die->addr;
        if (is_found) {
            ARRAY_PUSH(scopes, scope);
        }
    }
}
