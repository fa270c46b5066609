/* Installs the hooks that run inside HotSpot. */
#pragma once

#include <seam/adapter.h>

void hotspot_hook(const SeamModule *module, void *context);
