/* Finds Cog and its variables by the names that it exports. */
#pragma once

#include <seam/adapter.h>

/* Whether the module is a VM of this family, even one that Seam cannot read. */
bool cog_is_vm(const SeamModule *module);

bool cog_recognize(const SeamModule *module, void *context);
