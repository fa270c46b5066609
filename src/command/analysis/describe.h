/* Phrases that reports, pages and exports share. The caller frees each. */
#pragma once

#include "analysis/selection.h"

/* The recorded command, quoted as a shell would need it, or else the format that it is from. */
char *describe_command(const Profile *profile);

/* "cpu: 1.69 s in 1,688 samples" */
char *describe_cost(const Selection *selection, const Cost *cost);
