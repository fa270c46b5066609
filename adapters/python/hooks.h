#pragma once

#include <seam/adapter.h>

void python_hook(const SeamModule *module, void *context);
