/* What --from and --to need of an imported profile. */
#pragma once

#include "model/profile.h"

/* Whether any entry is later than the start. */
bool dataset_has_times(const Dataset *dataset);

/*
 * Splits the spans that cross either time, so that each part falls on one side. Zero is no time.
 * It fails if the profile has no timeline.
 */
bool window_prepare(Profile *profile, int64_t from, int64_t to, Error *error);
