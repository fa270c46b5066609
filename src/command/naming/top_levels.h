/* Names each module's top level for the module, so that a call tree shows who imports what. */
#pragma once

#include "packages/conventions.h"

/* Call it on a whole profile. The top level of the user's main script keeps its plain name. */
void top_levels_name(Profile *profile, Adapters adapters);
