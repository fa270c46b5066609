/* What the adapter does in the profiled program alone. */
#pragma once

#include <seam/adapter.h>

void perl_hook(const SeamModule *module, void *context);
