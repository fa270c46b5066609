/* Reads the shadow stack of a blocked thread in a recorded process. */
#pragma once

#include <seam/adapter.h>

/* Adds its open scopes to a walk. The context is a WireScopes. */
extern const SeamAdapter scopes_adapter;
