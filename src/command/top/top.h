/* Records a command, and shows its profile on the terminal as it grows. */
#pragma once

#include "session/collect.h"

/* As collect_profile. `is_stopped` says whether the user's key has ended the program. */
bool top_run(CollectOptions options, Profile *profile, bool *is_stopped, Error *error);
