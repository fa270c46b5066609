/* The perf event that the recorder opens for each thread, and that the command tries out. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

/*
 * Short of the round number, so that ticks do not keep step with the kernel's own, or with a
 * program that works to a clock. They pass through such a program's cycle every 42 samples. A
 * difference of a few parts in a thousand is too little: the timer's own drift can cancel it.
 */
static inline int64_t perf_timer_period(uint32_t rate) {
    return INT64_C(976300000) / rate;
}

/* Leaving the kernel out is what lets an ordinary user open it at perf_event_paranoid=2. */
static inline struct perf_event_attr perf_timer_attributes(int64_t period) {
    return (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                    .size = PERF_ATTR_SIZE_VER0,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = (uint64_t)period,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
}
