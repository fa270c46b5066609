/* Starting, stopping and ending. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Under `seam record`: scopes are on from the start, and the recorder does the sampling. */
void control_join_recording(void);

/* As the process ends: stops the clock, and sends the collector what it cannot see. */
void control_hand_over(void);

/* Times the probes, the first time that it is called while they are on. */
void control_measure_probes(void);

/* The stretch that the figures cover: since the first start, or the last clear. */
typedef struct RunInfo {
    int64_t start_time; /* since 1970 */
    int64_t start;      /* on CLOCK_MONOTONIC */
    int64_t duration;   /* for which profiling was on */
    double tick_length; /* in nanoseconds */
    uint32_t rate;      /* zero unless this process keeps samples */
} RunInfo;

RunInfo control_run(void);
