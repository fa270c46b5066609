/* What a report says about the run as a whole. */
#pragma once

#include "analysis/selection.h"

/* Samples for each second of the clock that was sampled, or zero if that is unknown. */
double overview_rate(const Selection *selection);

/* The duration, the samples and how the command ended, as one line. The caller frees it. */
char *overview_describe(const Selection *selection);

/* Each reason to doubt the figures, as a sentence or two. The caller frees them. */
Strings overview_warnings(const Selection *selection);
