/* A comparison as text, Markdown or JSON. */
#pragma once

#include <stdio.h>

#include "diff/comparison.h"

typedef struct Diff {
    Comparison comparison;
    char *const *paths; /* by run */
    bool by_shares;
    bool has_gate;
    Gate gate;
    SortKey sort;
    bool has_top;
    size_t top; /* zero for all */
} Diff;

/* Each sorts the comparison. */
typedef void DiffWriter(Diff *diff, FILE *stream);

DiffWriter diff_write_text;
DiffWriter diff_write_markdown;
DiffWriter diff_write_json;

/* Each reason to doubt the figures, as a sentence or two. The caller frees them. */
Strings diff_warnings(const Diff *diff);
