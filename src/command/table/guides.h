/* The lines that join the rows of a tree in text. */
#pragma once

#include "table/table.h"

/* The branches that a row lies on, the innermost in bit 0. A bit is set if more follow there. */
typedef struct Branches {
    uint64_t continuing;
    size_t count;
} Branches;

static inline Branches branches_add(Branches outer, bool is_last) {
    return (Branches){outer.continuing << 1 | !is_last, outer.count + 1};
}

/* With `is_fork`, the row is the first of its innermost branch. The text lasts as the table does.
 */
const char *guides_draw(Table *table, Branches branches, bool is_fork);
