/* Times each collection, and finds the collector's functions where Python has no symbols. */
#pragma once

#include <stdbool.h>

/* Call it as the main interpreter starts. If it fails, an exception may be set. */
bool python_watch_collections(void);
