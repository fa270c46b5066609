/* Gives a thread the name that its runtime's users know it by. */
#pragma once

#include "naming/naming.h"

/* Its row of the profile. Call it after naming_prepare. */
ProfileThread thread_names_describe(Naming *naming, const RawThread *thread);
