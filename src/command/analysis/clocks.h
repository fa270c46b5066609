/* The whole profile's time on a clock, whatever the filter and metric. */
#pragma once

#include "model/profile.h"

typedef struct ClockTimes {
    int64_t samples;
    int64_t sampled;
    int64_t measured; /* between samples */
} ClockTimes;

/* Zeros if `dataset` is NULL. */
ClockTimes clocks_sum(const Dataset *dataset);

/* The clock that the timer ran on, or NULL. */
const Dataset *clocks_sampled(const Profile *profile);
