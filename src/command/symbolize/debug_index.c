#include "symbolize/debug_index.h"

#include <dwarf.h>

#include "base/memory.h"
#include "symbolize/dwarf_reader.h"

typedef struct Unit {
    Dwarf_Die root;
    DebugRanges outer_functions; /* those that only namespaces enclose, which are nearly all */
    DebugRanges all_functions;   /* once an address is in none of those */
    bool has_all_functions;
} Unit;

/* Each list is made when it is first needed. */
typedef struct Scope {
    ARRAY(void *) children;
    DebugRanges blocks; /* of the children that are blocks or inlined calls */
    bool has_children;
    bool has_blocks;
} Scope;

#define EACH_CHILD(child, parent)                                 \
    for (int status = dwarf_child(parent, &(child)); status == 0; \
         status = dwarf_siblingof(&(child), &(child)))

/* Lists keep only an entry's address, which is a quarter of a Dwarf_Die. */
static Dwarf_Die entry_in(const Dwarf_Die *same_unit, void *entry) {
    return (Dwarf_Die){.addr = entry, .cu = same_unit->cu};
}

static int compare_ranges(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const DebugRange *)left)->start, ((const DebugRange *)right)->start);
}

static void add_range(DebugRanges *ranges, DebugRange range) {
    /* Linkers leave the code that they drop at address 0 or 1. */
    if (range.start > 1 && range.start < range.end) {
        ARRAY_PUSH(ranges, range);
    }
}

static void add_ranges(DebugRanges *ranges, Dwarf_Die *die) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        add_range(ranges, (DebugRange){start, end, die->addr});
    }
}

static DebugRange *find_range(const DebugRanges *ranges, uint64_t address) {
    DebugRange *last = ARRAY_LAST_UP_TO(ranges, &(DebugRange){.start = address}, compare_ranges);
    return last && address < last->end ? last : NULL;
}

/* ---- Units ---- */

/* One unit's part of .debug_aranges, as in section 6.1.2 of DWARF 5. */
static void add_listed_unit(DebugRanges *ranges, DwarfReader *section) {
    const char *first = section->rest.start;
    DwarfReader list = dwarf_reader_unit(section);
    const uint64_t version = dwarf_reader_fixed(&list, 2);
    void *unit = (void *)(uintptr_t)dwarf_reader_fixed(&list, list.offset_size);
    const uint64_t size = dwarf_reader_fixed(&list, 1);
    if (version != 2 || (size != 4 && size != 8) || dwarf_reader_fixed(&list, 1) != 0) {
        return;
    }
    dwarf_reader_take(&list, (uint64_t)(first - list.rest.start) % (2 * size)); /* padding */
    while (!span_is_empty(list.rest)) {
        const uint64_t start = dwarf_reader_fixed(&list, size);
        add_range(ranges, (DebugRange){start, start + dwarf_reader_fixed(&list, size), unit});
    }
}

void debug_index_load(DebugIndex *index, DebugFile *file) {
    *index = (DebugIndex){.file = file, .units = INTERNER_OF(Unit), .scopes = INTERNER_OF(Scope)};
    DwarfReader section = {.rest = elf_file_section(&file->sections, ".debug_aranges")};
    while (!span_is_empty(section.rest)) {
        add_listed_unit(&index->listed_units, &section);
    }
    ARRAY_SORT(&index->listed_units, compare_ranges, NULL);
}

void debug_index_free(DebugIndex *index) {
    INTERNER_EACH(id, &index->units) {
        Unit *unit = interner_at(&index->units, id);
        ARRAY_FREE(&unit->outer_functions);
        ARRAY_FREE(&unit->all_functions);
    }
    INTERNER_EACH(id, &index->scopes) {
        Scope *scope = interner_at(&index->scopes, id);
        ARRAY_FREE(&scope->children);
        ARRAY_FREE(&scope->blocks);
    }
    interner_free(&index->units);
    interner_free(&index->scopes);
    ARRAY_FREE(&index->listed_units);
    ARRAY_FREE(&index->all_units);
}

static bool find_listed_unit(const DebugIndex *index, uint64_t address, Dwarf_Die *unit) {
    const DebugRange *range = find_range(&index->listed_units, address);
    const Dwarf_Off offset = range ? (uintptr_t)range->entry : 0;
    Dwarf_Off next = 0;
    size_t header_size = 0;
    return range &&
           dwarf_nextcu(index->file->dwarf, offset, &next, &header_size, NULL, NULL, NULL) == 0 &&
           dwarf_offdie(index->file->dwarf, offset + header_size, unit);
}

static void index_all_units(DebugIndex *index) {
    Dwarf_Die die;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(index->file->dwarf, at, &at, NULL, NULL, &die, NULL) == 0;) {
        add_ranges(&index->all_units, &die);
    }
    ARRAY_SORT(&index->all_units, compare_ranges, NULL);
    index->has_all_units = true;
}

bool debug_index_unit(DebugIndex *index, uint64_t address, Dwarf_Die *unit) {
    if (!index->file->dwarf || find_listed_unit(index, address, unit)) {
        return index->file->dwarf != NULL;
    }
    if (!index->has_all_units) {
        index_all_units(index);
    }
    const DebugRange *range = find_range(&index->all_units, address);
    return range && dwarf_die_addr_die(index->file->dwarf, range->entry, unit);
}

/* ---- Functions ---- */

static DebugRanges list_functions(Dwarf_Die root, bool with_nested) {
    DebugRanges functions = {0};
    Dies pending = {0};
    ARRAY_PUSH(&pending, root);
    while (pending.count > 0) {
        Dwarf_Die parent = pending.items[--pending.count];
        Dwarf_Die child;
        EACH_CHILD(child, &parent) {
            const int tag = dwarf_tag(&child);
            if (tag == DW_TAG_subprogram) {
                add_ranges(&functions, &child);
            }
            if (with_nested ? tag != DW_TAG_inlined_subroutine && dwarf_haschildren(&child) > 0
                            : tag == DW_TAG_namespace) {
                ARRAY_PUSH(&pending, child);
            }
        }
    }
    ARRAY_FREE(&pending);
    ARRAY_SORT(&functions, compare_ranges, NULL);
    return functions;
}

static bool find_function(DebugIndex *index, Dwarf_Die *die, uint64_t address,
                          Dwarf_Die *function) {
    Unit *unit = interner_put(&index->units, &die->addr, sizeof die->addr);
    if (!unit->root.addr) {
        unit->root = debug_file_unit_root(index->file, *die);
        unit->outer_functions = list_functions(unit->root, false);
    }
    const DebugRange *range = find_range(&unit->outer_functions, address);
    if (!range && !unit->has_all_functions) {
        unit->all_functions = list_functions(unit->root, true);
        unit->has_all_functions = true;
    }
    range = range ? range : find_range(&unit->all_functions, address);
    *function = entry_in(&unit->root, range ? range->entry : NULL);
    return range != NULL;
}

static const DebugRanges *list_blocks(DebugIndex *index, Dwarf_Die *die) {
    Scope *scope = interner_put(&index->scopes, &die->addr, sizeof die->addr);
    if (!scope->has_blocks) {
        Dwarf_Die child;
        EACH_CHILD(child, die) {
            const int tag = dwarf_tag(&child);
            if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) {
                add_ranges(&scope->blocks, &child);
            }
        }
        scope->has_blocks = true;
    }
    return &scope->blocks;
}

/* Moves `die` to its first block or inlined call that holds `address`. They can overlap. */
static bool enter_block(DebugIndex *index, Dwarf_Die *die, uint64_t address) {
    const DebugRanges *blocks = list_blocks(index, die);
    ARRAY_EACH(block, blocks) {
        if (address >= block->start && address < block->end) {
            *die = entry_in(die, block->entry);
            return true;
        }
    }
    return false;
}

void debug_index_functions(DebugIndex *index, Dwarf_Die *unit, uint64_t address, Dies *functions) {
    Dwarf_Die die;
    for (bool is_found = find_function(index, unit, address, &die); is_found;
         is_found = enter_block(index, &die, address)) {
        if (dwarf_tag(&die) != DW_TAG_lexical_block) {
            ARRAY_PUSH(functions, die);
        }
    }
}

/* ---- What encloses an entry ---- */

static int compare_entries(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(char *const *)left, *(char *const *)right);
}

static const Scope *list_children(DebugIndex *index, Dwarf_Die *die) {
    Scope *scope = interner_put(&index->scopes, &die->addr, sizeof die->addr);
    if (!scope->has_children) {
        Dwarf_Die child;
        EACH_CHILD(child, die)
            ARRAY_PUSH(&scope->children, child.addr);
        scope->has_children = true;
    }
    return scope;
}

void debug_index_scopes(DebugIndex *index, Dwarf_Die *die, Dies *scopes) {
    Dwarf_Die outer;
    /* Entries are stored in preorder, so the last child that starts before `die` holds it. */
    for (bool is_found = dwarf_diecu(die, &outer, NULL, NULL); is_found;) {
        const Scope *scope = list_children(index, &outer);
        void **child = ARRAY_LAST_UP_TO(&scope->children, &die->addr, compare_entries);
        is_found = child && *child != die->addr;
        if (is_found) {
            outer = entry_in(die, *child);
            ARRAY_PUSH(scopes, outer);
        }
    }
}
