#pragma once

#include <seam/adapter.h>

bool gcl_recognize(const SeamModule *module, void *context);
