/* Finds Cog and its variables by the names that it exports. */
#pragma once

#include <seam/adapter.h>

bool cog_recognize(const SeamModule *module, void *context);
