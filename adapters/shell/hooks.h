#pragma once

#include <seam/adapter.h>

void shell_hook(const SeamModule *module, void *context);
