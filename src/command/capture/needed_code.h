/* Shortens the history of generated code to what later periods can still refer to. */
#pragma once

#include "capture/needed.h"

/* Fills in `code_events` and its counts. The needed processes and stacks must be known. */
void needed_find_code(Needed *needed, const Capture *capture, const Ended *ended);
