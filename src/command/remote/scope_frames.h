/* Reads the shadow stack of a blocked thread in a recorded process. */
#pragma once

#include <seam/runtime.h>

#include "wire/walkers.h"

/* Adds its open scopes to the walk. `is_cut`: native frames are missing from that. */
void remote_scopes_add(SeamWalk *walk, const WireScopes *variables, bool is_cut);
