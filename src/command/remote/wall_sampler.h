/*
 * The wall clock. At each tick it asks the kernel which threads are blocked, and gets the stack of
 * each that has newly become so. It sends no signal, so no call is cut short.
 */
#pragma once

#include "remote/task_sampler.h"
#include "system/proc_thread.h"

typedef struct WallThread {
    WireId thread;
    WireId process;
    ProcThread files;
    pid_t own_tid; /* see TaskThread. It is zero until it is needed */
    Progress progress;
    size_t wait;         /* its index plus one, while the thread is blocked */
    int64_t next_walk;   /* when to try again for that wait's stack */
    int64_t next_check;  /* when to look for the marks of a background job */
    int64_t next_naming; /* when to ask the runtime for its name */
    bool is_background;
} WallThread;

typedef struct WallSampler {
    Capture *capture;
    WireHeader *header;
    Remote *remote;
    int64_t period;
    ARRAY(WallThread) threads;
    size_t request_count;
    Waits waits;
    TaskSampler tasks;

    /* Of Seam's own thread, at the last tick. */
    ProcThread own_files;
    Progress own_progress;
    int64_t last_tick;
} WallSampler;

void wall_sampler_init(WallSampler *sampler, Capture *capture, WireHeader *header, Remote *remote);
void wall_sampler_free(WallSampler *sampler);

/*
 * `now` is from before the last drain, so that every thread that is older is known. Returns false
 * if Seam has been stopped since then. It then needs a later time, and another drain.
 */
bool wall_sampler_tick(WallSampler *sampler, int64_t now);

/* Forgets the ticks so far, and the waits that are over. */
void wall_sampler_forget(WallSampler *sampler);
