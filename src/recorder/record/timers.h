/*
 * One thread's timers. Neither can cut a system call short or restart a fork: perf's fires only in
 * user space, and the kernel sends the POSIX timer's signal as the thread returns there.
 * Call these on that thread. All are signal-safe.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "record/sample_weights.h"
#include "wire/wire.h"

/*
 * The signal that glibc keeps for cancelling threads. Its functions leave it out of every set and
 * mask, and refuse a handler for it, so a program can neither block ticks nor see them.
 *
 * It is a real-time signal, so ticks queue up while it is blocked, and one that finds no handler
 * ends the process. When the user's queue is full, the kernel sends OVERFLOW_SIGNAL for a perf
 * tick.
 */
enum { TICK_SIGNAL = __SIGRTMIN, OVERFLOW_SIGNAL = SIGIO };

typedef struct Timers {
    void *perf_page; /* keeps the perf event alive, with no descriptor for the program to close */
    bool has_posix;
    int posix_id;
    /* The thread's user and system time at the last POSIX tick. */
    int64_t user_time;
    int64_t system_time;
} Timers;

/* Starts what it can, and returns the timer that samples user space. */
WireTimer timers_start(Timers *timers, WireTimer first_choice, int64_t period);
void timers_stop(Timers *timers);
void timers_stop_perf(Timers *timers);

/* Replaces the perf timer, whose period cannot be changed without a descriptor. */
bool timers_restart_perf(Timers *timers, int64_t period);

/* Takes the ticks that are waiting, and returns how many. Block TICK_SIGNAL first. */
unsigned timers_discard_ticks(void);

/* Which timer sent a TICK_SIGNAL. WIRE_TIMER_NONE: it is libc's own. */
WireTimer timers_sender(const siginfo_t *info);

/* Call once for each POSIX tick. It leaves `now` to the caller. */
Tick timers_read_tick(Timers *timers);

/* The kernel's tick, in nanoseconds. */
int64_t timers_jiffy(void);
