/* The profiles that are set side by side: the base's runs, and then the new ones. */
#pragma once

#include "analysis/selection.h"

typedef struct Runs {
    Strings paths; /* the caller fills in these two */
    size_t base_count;
    Profile *profiles;
    Selection *selections;
} Runs;

/* Selects the first run's metric in each. With `needs_stacks`, graphs get estimated ones. */
bool runs_load(Runs *runs, Filter filter, bool needs_stacks, Error *error);

void runs_free(Runs *runs);
