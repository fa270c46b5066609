/*
 * A selection whose "functions" are the user's lines, or packages. What compares functions can then
 * compare those.
 */
#pragma once

#include "analysis/selection.h"

typedef enum Grouping { GROUPING_FUNCTIONS, GROUPING_MINE, GROUPING_PACKAGES } Grouping;

/* Fills a new profile, and a selection of all of it. The caller frees both. */
void grouping_apply(Grouping grouping, const Selection *from, Profile *profile,
                    Selection *selection);

/* Whether such a profile's function is a package that has code of the user's. */
static inline bool grouping_is_mine(const Function *package) {
    return package->variant;
}
