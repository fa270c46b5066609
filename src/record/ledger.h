/*
 * Turns one thread's ticks into sample weights that add up to its CPU clock. Pure arithmetic.
 *
 * The perf timer ticks every `period`, but stays silent when a tick falls in the kernel. So the
 * ticks that it skips measure how much time the kernel took, and the slower POSIX timer, which
 * does fire on the way out of the kernel, shows where. Without perf, each POSIX tick stands for
 * all the time since the one before.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Ledger {
    int64_t period;
    int64_t jiffy; /* the kernel's tick, which is the POSIX timer's period */
    bool has_perf;
    int64_t clock;  /* CPU time up to here is in a sample, or in one of the next two */
    int64_t user;   /* waiting for the next sample in user space */
    int64_t kernel; /* waiting for the next sample in the kernel */
    int64_t cost;   /* what taking a sample has cost lately */
} Ledger;

/* Books a tick at CPU time `now`. Returns the weight of the sample to take, or zero for none. */
int64_t ledger_tick(Ledger *ledger, int64_t now, bool in_kernel);

/* Books the CPU time that taking a sample used. */
void ledger_spend(Ledger *ledger, int64_t cost);

/* Books everything up to `now`, and hands over what no sample has carried. */
void ledger_settle(Ledger *ledger, int64_t now, int64_t *user, int64_t *kernel);
