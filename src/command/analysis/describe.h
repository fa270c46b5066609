/* Phrases that reports, pages and exports share. The caller frees each. */
#pragma once

#include "analysis/selection.h"

/* The recorded command, quoted as a shell would need it, or else the format that it is from. */
char *describe_command(const Profile *profile);

/* "cpu: 1.69 s in 1,688 samples" */
char *describe_cost(const Selection *selection, const Cost *cost);

/* The options that give this filter, as on a command line, or "". */
char *describe_filter(const Filter *filter);

/* "Your code is app.py and shop/, by a guess that --mine PATTERN replaces." */
char *describe_mine(const Selection *selection);
