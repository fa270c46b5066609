/* Puts the source of the sampled functions into the profile, so that it stands on its own. */
#pragma once

#include "capture/capture.h"
#include "model/profile.h"

void excerpts_add(Capture *capture, Profile *profile);
