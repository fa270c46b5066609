/*
 * Samples processes that have no recorder, with their threads and all their descendants: those that
 * cannot take one, and those that were running already. Nothing is stopped or signalled.
 */
#pragma once

#include "attach/perf_events.h"
#include "attach/read_deadline.h"
#include "remote/unwinder.h"
#include "system/proc_thread.h"

/* An address space. */
typedef struct Followed {
    WireProcess wire;
    size_t living; /* threads */
    bool is_announced;
    bool is_awaited; /* it is still a copy of Seam, which will call exec */
} Followed;

typedef struct Task {
    WireThread wire; /* blank once its account is closed */
    TaskFiles files;
    bool is_announced;
    bool is_listed;      /* in Outside.open */
    int counter;         /* if it did not inherit its events; or -1 */
    int64_t clock_base;  /* the kernel's clock for it, less ours */
    int64_t charged;     /* on our clock, which starts at wire.cpu_clock */
    int64_t unsent;      /* of that, what waits for the next sample that is kept */
    int64_t clock;       /* at the last look */
    int64_t look_time;   /* of that look */
    int64_t counted;     /* perf's count, on our clock; it is whole only after the exit */
    int64_t exit_time;   /* zero while it lives */
    uint64_t processors; /* a bit for each that has sampled it */
} Task;

/* Zero but for the first three, it follows nothing. */
typedef struct Outside {
    Capture *capture;
    WireHeader *header;
    Remote *remote;

    bool is_open;
    PerfEvents events;
    Interner processes; /* by pid, to Followed */
    Interner tasks;     /* by tid */
    ARRAY(Task *) open; /* all whose accounts are, and some that were lately */
    int64_t next_look;
    int64_t lost_time; /* of lost samples, which no thread has been charged yet */
    Lateness lateness;
    int64_t sampled_time;
    int64_t unplaced_time; /* in the kernel */
} Outside;

/* The next program that we start will be followed from its exec. Then call outside_adopt. */
bool outside_await_program(Outside *outside, Error *error);
void outside_adopt(Outside *outside, pid_t pid, int64_t time);

/* Follows a running process and its present descendants. Their past is left out. */
bool outside_attach(Outside *outside, pid_t pid, Error *error);

/* Follows one running process that has been part of the recording since `start`. */
bool outside_join(Outside *outside, pid_t pid, int64_t start, Error *error);

/* Takes in samples as they come, until a deadline or the end of the process `pid`. */
void outside_wait(Outside *outside, int64_t deadline, pid_t pid);

/* Takes in all so far. `is_thorough`: it also brings each thread's CPU time up to date. */
void outside_collect(Outside *outside, bool is_thorough);

/* Frees the traces of those that have ended. */
void outside_forget(Outside *outside);

/* Closes the events, so that those that live on pay no more. */
void outside_stop(Outside *outside);

void outside_free(Outside *outside);

/* ---- For the files outside*.c ---- */

bool outside_open(Outside *outside, Error *error);

/* NULL unless it is followed. */
Followed *outside_process(const Outside *outside, pid_t pid);
Task *outside_task(const Outside *outside, pid_t tid);

/* These give `wire` its id. A process is added before its threads. */
Followed *outside_add_process(Outside *outside, WireProcess wire);
Task *outside_add_task(Outside *outside, WireThread wire);

/* Tells the capture of a thread and its process. False if they are not yet ours to sample. */
bool outside_announce(Outside *outside, Task *task);

/*
 * The least that a sample stands for. Inherited events keep their period when the rate is halved.
 */
static inline int64_t outside_stride(const Outside *outside) {
    return outside->events.period << outside->header->halvings % (WIRE_MAX_HALVINGS + 1);
}

void outside_read_clocks(Outside *outside, int64_t now);

/* Charges what those clocks show beyond the samples, and closes the accounts of the dead. */
void outside_settle(Outside *outside, int64_t now, bool is_thorough);

void outside_close_account(Outside *outside, Task *task, int64_t time, bool before_exec);
