/*
 * Turns one thread's ticks into sample weights that follow its CPU clock. Pure arithmetic.
 *
 * The perf timer ticks every `period`, but stays silent when a tick falls in the kernel. So the
 * ticks that it skips measure how much time the kernel took, and the slower POSIX timer, which
 * does fire on the way out of the kernel, shows where. Without perf, a POSIX tick weighs what the
 * kernel has charged for it, kept within a jiffy of the thread's true clock.
 *
 * The kernel also skips perf's ticks when it throttles them, as perf_event_max_sample_rate says. So
 * skipped ticks count as kernel time only while the POSIX ticks in the kernel bear them out.
 *
 * The first tick comes at a random point of its period and still weighs a whole one, and the part
 * of a period after the last tick weighs nothing. One thread's total can thus be off by a period,
 * but many brief threads get a true profile.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct SampleWeights {
    int64_t period;
    int64_t jiffy; /* the kernel's tick, which is the POSIX timer's period */
    bool has_perf;
    unsigned halvings; /* of the rate: a sample then waits for the time of several ticks */

    int64_t clock;  /* CPU time up to here is in a sample, or in one of the next two */
    int64_t user;   /* waiting for the next sample in user space */
    int64_t kernel; /* waiting for the next sample in the kernel */
    int64_t placed; /* the clock when `kernel` was last handed over */
    int64_t cost;   /* what taking a sample has cost lately */

    int64_t unconfirmed; /* the time of skipped ticks that POSIX ticks have not borne out */
    bool is_throttled;   /* there was too much of it, and POSIX ticks alone give kernel time */
} SampleWeights;

typedef struct Tick {
    int64_t now;     /* on the CPU clock */
    int64_t charged; /* for a POSIX tick: the jiffies since the last one, in nanoseconds */
    bool in_kernel;
} Tick;

/* Returns the weight of the sample to take, or zero for none. It may make it one in the kernel. */
int64_t sample_weights_tick(SampleWeights *weights, Tick *tick);

/* Books the perf ticks up to `now` as skipped. Returns how long it is until the next is due. */
int64_t sample_weights_skip(SampleWeights *weights, int64_t now);

/* Returns the time up to `now` that is not booked yet, for which no tick came. */
int64_t sample_weights_take_silence(SampleWeights *weights, int64_t now);

/* Books the CPU time that taking a sample used. */
void sample_weights_spend(SampleWeights *weights, int64_t cost);

/* Books all ticks up to `now`, and hands over what no sample has carried. */
void sample_weights_settle(SampleWeights *weights, int64_t now, int64_t *user, int64_t *kernel);
