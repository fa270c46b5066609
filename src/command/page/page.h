/* A profile as one HTML file: the viewer, and then its data. viewer/src/data.ts specifies that. */
#pragma once

#include <stdio.h>

#include "analysis/selection.h"

typedef struct Page {
    /* With a base: its runs, and then the new ones. The page shows the last in full. */
    const Selection *runs;
    char *const *paths; /* by run */
    size_t base_count;
    size_t run_count;
    const char *path; /* the last run's, for the commands of findings. NULL is the default one */
} Page;

/* It fails if the command was built without the viewer, and says what was missing. */
bool page_check(Error *error);

void page_write(const Page *page, FILE *stream);
