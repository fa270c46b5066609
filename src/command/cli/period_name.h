/* The file names of the profiles that `seam record --rotate` saves. */
#pragma once

#include <stdint.h>

/* `output` with a time since the epoch before its extension, in UTC. The caller frees it. */
char *period_name(const char *output, int64_t start);
