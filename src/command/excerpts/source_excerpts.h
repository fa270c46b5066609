/* Puts the source of the sampled functions into the profile, so that it stands on its own. */
#pragma once

#include "naming/naming.h"

void excerpts_add(Naming *naming, Profile *profile);
