#pragma once

#include <seam/adapter.h>

bool python_recognize(const SeamModule *module, void *context);
