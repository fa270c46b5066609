/* Says so when much of the time is in a runtime whose own functions the profile lacks. */
#pragma once

#include "packages/conventions.h"

void unread_runtimes_warn(Profile *profile, Adapters adapters);
