#pragma once

#include <seam/adapter.h>

bool hotspot_recognize(const SeamModule *module, void *context);
