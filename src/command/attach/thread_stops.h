/*
 * Stops threads briefly, by ptrace. A thread is traced only from the request to its release, so its
 * signals, children and job control do not pass through Seam. If Seam dies, the kernel releases it.
 */
#pragma once

#include <signal.h>

#include "arch/traced_registers.h"
#include "base/array.h"

typedef struct Stop {
    pid_t pid;
    pid_t tid;
    /* Once it has stopped. */
    TracedRegisters registers;
    int signal; /* that it was about to get */
    bool is_held;
    /* While it makes the rest of a transfer that the stop has cut short. */
    enum { PART_NONE, PART_TO_START, PART_UNDER_WAY } stage;
    TracedCall part;
} Stop;

/* It starts as zero. */
typedef struct ThreadStops {
    ARRAY(Stop) pending;
    sigset_t mask; /* as it was before there were any */
    bool is_finishing;
} ThreadStops;

/* Whether this processor and any seccomp filter allow ptrace at all. */
bool thread_stops_are_possible(void);

bool thread_stops_have(const ThreadStops *stops, pid_t tid);

/* Returns zero, or an errno: EBUSY if the last request is still pending. */
int thread_stops_request(ThreadStops *stops, pid_t pid, pid_t tid);

/* Gets a thread that is held. It is released afterwards, unless the sink has done that. */
typedef void StopSink(void *context, Stop *stop);
void thread_stop_release(Stop *stop);

/* Returns once none is pending, or at the deadline. */
void thread_stops_serve(ThreadStops *stops, int64_t deadline, StopSink *sink, void *context);

/* Lets all go. */
void thread_stops_finish(ThreadStops *stops);

/* Lets go of all that the calling thread has stopped, when Seam has failed and cannot go on. */
void thread_stops_abandon(void);
