/*
 * Samples processes that have no recorder, with their threads and all their descendants: those that
 * cannot take one, and those that were running already. The samples are perf's. Where there are
 * no perf events, it finds the threads in /proc, and briefly stops those that are running.
 */
#pragma once

#include "attach/perf_events.h"
#include "attach/read_deadline.h"
#include "attach/thread_stops.h"
#include "remote/unwinder.h"
#include "system/proc_thread.h"

/* An address space. */
typedef struct SampledProcess {
    WireProcess wire;
    size_t living;    /* threads */
    int64_t cpu_time; /* of its threads and children that have ended */
    int64_t end_time; /* of the last of those threads */
    uint64_t program; /* these two are as in ThreadFacts, and only for polling */
    uint64_t size;
    bool is_surveyed; /* its threads and children have been listed since it last ran */
    bool is_announced;
    bool lacks_arguments; /* they are wanted, and /proc has not shown them yet */
    bool is_awaited;      /* it is still a copy of Seam, which will call exec */
} SampledProcess;

typedef struct SampledThread {
    WireThread wire; /* blank once its total has been sent */
    ProcThread files;
    bool is_announced;
    bool is_listed;     /* in OutsideSampler.open */
    int counter;        /* if it did not inherit its events; or -1 */
    int64_t clock_base; /* the kernel's clock for it, less ours */
    int64_t charged;    /* on our clock, which starts at wire.cpu_clock */
    int64_t unsent;     /* of that, what waits for the next sample that is kept */
    int64_t clock;      /* at the last look */
    int64_t look_time;  /* of that look */
    int64_t counted;    /* perf's count, on our clock; it is whole only after the exit */
    int64_t exit_time;  /* zero while it lives */
    uint64_t sample_count;
    Progress progress;   /* when it was last polled */
    bool was_running;    /* then */
    bool is_busy;        /* it had run for half of the time before */
    uint64_t processors; /* a bit for each that has sampled it */
} SampledThread;

/* Zero but for the first six, it follows nothing. */
typedef struct OutsideSampler {
    Capture *capture;
    WireHeader *header;
    Remote *remote;
    int64_t stop_period; /* the least time between two stops of a thread */
    bool shuns_perf;
    ReadDeadline read_deadline;

    bool is_open;
    bool is_polling; /* there are no perf events, so `events` has only a period */
    Error perf_refusal;
    ThreadStops stops;
    int64_t last_poll;
    int64_t next_poll;
    int64_t next_survey;
    PerfEvents events;
    Interner processes;          /* by pid, to SampledProcess */
    Interner threads;            /* by tid */
    ARRAY(SampledThread *) open; /* all that have not ended, and some that just have */
    int64_t next_look;
    int64_t lost_time; /* of lost samples, which no thread has been charged yet */
    int64_t sampled_time;
    int64_t unplaced_time; /* in the kernel */
} OutsideSampler;

/* The next program that we start will be followed from its exec. Then call outside_adopt. */
bool outside_await_program(OutsideSampler *sampler, Error *error);
bool outside_adopt(OutsideSampler *sampler, pid_t pid, int64_t time, Error *error);

/* Follows a running process and its present descendants. Their past is left out. */
bool outside_attach(OutsideSampler *sampler, pid_t pid, Error *error);

/* Follows one running process that has been part of the recording since `start`. */
bool outside_join(OutsideSampler *sampler, pid_t pid, int64_t start, Error *error);

/* Takes in samples as they come, until a deadline or the end of the process `pid`. */
void outside_wait(OutsideSampler *sampler, int64_t deadline, pid_t pid);

/* Takes in all so far. `is_thorough`: it also brings each thread's CPU time up to date. */
void outside_collect(OutsideSampler *sampler, bool is_thorough);

/* Frees the traces of those that have ended. */
void outside_forget(OutsideSampler *sampler);

/* Closes the events, so that those that live on pay no more. */
void outside_stop(OutsideSampler *sampler);

void outside_free(OutsideSampler *sampler);

/* ---- For the files of this folder ---- */

bool outside_open(OutsideSampler *sampler, Error *error);

/* NULL unless it is followed. */
SampledProcess *outside_process(const OutsideSampler *sampler, pid_t pid);
SampledThread *outside_thread(const OutsideSampler *sampler, pid_t tid);

/* These give `wire` its id. A process is added before its threads. */
SampledProcess *outside_add_process(OutsideSampler *sampler, WireProcess wire);
SampledThread *outside_add_thread(OutsideSampler *sampler, WireThread wire);

/* Tells the capture of a thread and its process. False if they are not yet ours to sample. */
bool outside_announce(OutsideSampler *sampler, SampledThread *sampled);

/*
 * The least that a sample stands for. Inherited events keep their period when the rate is halved.
 */
static inline int64_t outside_stride(const OutsideSampler *sampler) {
    return sampler->events.period << sampler->header->halvings % (WIRE_MAX_HALVINGS + 1);
}

void outside_note_clock(SampledThread *sampled, const Progress *progress, int64_t now);
void outside_read_clocks(OutsideSampler *sampler, int64_t now);

/* Charges what those clocks show beyond the samples, and sends the totals of ended threads. */
void outside_settle(OutsideSampler *sampler, int64_t now, bool is_thorough);

void outside_end_thread(OutsideSampler *sampler, SampledThread *sampled, int64_t time,
                        bool before_exec);

/* Takes in one of the kernel's records, or one that polling has made in its place. */
PerfSink outside_take_record;

RemoteThread outside_remote_thread(const OutsideSampler *sampler, const SampledThread *sampled);

void outside_warn_of_32_bits(OutsideSampler *sampler, const SampledThread *sampled);

/* Keeps the last walk as a sample for the thread's `unsent` time. */
void outside_keep_sample(OutsideSampler *sampler, SampledThread *sampled, int64_t time,
                         bool in_kernel);

/* Finds what has changed in /proc, and asks each thread that is running to stop. */
void outside_poll(OutsideSampler *sampler, int64_t now);

/*
 * Returns false, with a warning if that is news, unless outside_take_stop will get the thread. One
 * that has `unsent` time is sampled even if it has not run.
 */
bool outside_request_stop(OutsideSampler *sampler, const SampledThread *sampled);
StopSink outside_take_stop;
