#pragma once

#include <seam/adapter.h>

void hotspot_hook(const SeamModule *module, void *context);
