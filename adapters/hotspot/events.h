/*
 * Counts compilations and deoptimizations. JVMTI has no event for the second, and a costly one for
 * the first. But HotSpot formats a line about each for its crash report, through libc.
 * thread_names.h is shown the same calls.
 */
#pragma once

#include <seam/runtime.h>

void hotspot_events_listen(const SeamModule *libjvm);
