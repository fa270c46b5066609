/* A sampled thread: its memory, its timers, and what happens at each of its ticks. */
#pragma once

#include <limits.h>

#include "record/sample.h"
#include "record/sample_weights.h"
#include "record/signal_stack.h"
#include "record/signals.h"
#include "record/thread_name.h"
#include "record/timers.h"

typedef struct Thread {
    /* Its creator fills these in. */
    uintptr_t routine;
    void *argument;

    WireThread description;
    bool is_described; /* the collector has `description` as it is now */
    bool is_paused;    /* its timers are stopped until thread_resume */
    bool is_excluded;  /* it cannot take ticks */
    ThreadName name;
    uint64_t sample_count;
    Timers timers;
    SampleWeights weights;
    /* Until its first tick the perf timer has this shorter period; zero afterwards. */
    int64_t first_delay;
    int64_t first_due; /* on the CPU clock */
    /* Where the last perf tick came, and the CPU time when its handler was done. */
    uintptr_t last_pc;
    int64_t last_handler_end;
    Sample sample;
    char path[PATH_MAX];
} Thread;

/* Any thread may make a Thread for another. NULL if there is no memory. */
Thread *thread_create(void);
void thread_destroy(Thread *thread);

/* The rest acts on the calling thread, and does nothing if that is not being sampled. */
Thread *thread_current(void);
WireId thread_id(void);

/* Starts sampling, and takes `thread` over. A forked child begins again with the same Thread. */
void thread_begin(Thread *thread, WireOrigin origin);

/*
 * Sends the CPU time since the last sample, as the process exits or calls exec. Before an exec it
 * also pauses, since the next program would die of a tick: call thread_resume if the exec fails.
 */
void thread_settle(bool before_exec);

/* Sends the stack as it is now, and returns its id, or zero. A child of vfork may call it too. */
WireId thread_send_stack(void);

/* For callers that may have little stack. A child of vfork may call these two as well. */
void thread_call_with_room(void (*work)(void *argument), void *argument);
char *thread_path_room(void); /* PATH_MAX bytes, or NULL if the caller's stack has to do */

/* Settles, stops sampling and frees the Thread. */
void thread_end(void);

/* Starts the timers again, if they were paused. */
void thread_resume(void);

/* While a thread is excluded it gets no ticks, and its time is sent as unsampled. */
void thread_exclude(bool is_excluded);

/* While this is false, the timers' ticks take no samples. The calling thread's stop altogether. */
void thread_set_sampling(bool is_wanted);
bool thread_is_sampling(void);

/* Keeps ticks and the program's handlers away. Returns the mask to restore. */
static inline SignalBits thread_block_signals(void) {
    return sys_mask(SIG_BLOCK, ~signals_faults());
}

/* Calls `work` without sampling it or charging its time to the program. */
void thread_run_unsampled(void (*work)(const void *argument), const void *argument);

/* For signals_start. */
SignalHandler thread_handle_tick;
void thread_handle_overflow(void);
