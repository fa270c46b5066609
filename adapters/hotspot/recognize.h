/* Tells whether a loaded module holds HotSpot, and fills in the context. */
#pragma once

#include <seam/adapter.h>

bool hotspot_recognize(const SeamModule *module, void *context);
