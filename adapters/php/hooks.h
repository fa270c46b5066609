/* Times PHP's collections, and starts the counting of calls. */
#pragma once

#include <seam/adapter.h>

void php_hook(const SeamModule *module, void *context);
