/* What the `seam` command knows of Cog: the roles of its C functions. */
#pragma once

#include <seam/adapter.h>

extern const SeamLanguage cog_language;
