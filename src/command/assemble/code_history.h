/* Works out which generated code was at each sampled address, at the time of the sample. */
#pragma once

#include "capture/capture.h"

/*
 * Turns the native frames that were in such code into RAW_GENERATED ones.
 */
void code_history_apply(const Capture *capture, Samples *samples);
