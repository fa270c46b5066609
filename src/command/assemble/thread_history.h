/* Where each thread was at a tick of the wall clock: blocked, stopped or running. */
#pragma once

#include "assemble/assembly.h"

typedef struct NamedWait {
    const Wait *wait;
    RawStackId raw; /* zero if it is unknown */
    StackId stack;  /* with the system call; zero until it is asked for */
    /* It may have lasted between these, since Seam saw the thread nowhere else. */
    int64_t earliest;
    int64_t latest;
} NamedWait;

/* A moment at which a thread's stack is known: a CPU sample, a wait, or the start of a child. */
typedef struct Position {
    int64_t time;
    RawStackId raw;
    StackId stack; /* of a CPU sample, which has no `raw` */
    int64_t cpu_time;
    bool starts_child;
} Position;

/*
 * Most brief threads have no sample. Those of one kind that were started from one place share
 * theirs, and each tick takes the next part of them.
 */
typedef struct SharedSamples {
    ARRAY(Entry) entries;
    size_t thread_count;
    size_t next;
    int64_t used; /* of that entry's value */
} SharedSamples;

typedef struct ThreadHistory {
    const ThreadSummary *summary;
    int64_t start;
    int64_t end;
    ARRAY(NamedWait) waits;
    ARRAY(Position) positions;
    ARRAY(Entry) running;  /* its CPU time; each one's value is used up as ticks take it */
    SharedSamples *shared; /* in place of that, or NULL */
    /* Ticks come in order, so these only move on. */
    size_t next_wait;
    size_t next_position;
    size_t next_entry;
    size_t nearest_entry;
    size_t last_entry;        /* of the wall dataset: its index plus one */
    int64_t last_entry_start; /* the time of the first tick that it adds up */

    /* At this tick. */
    NamedWait *wait;
    bool is_stalled;  /* it is in no known wait, but uses too little CPU time to be running */
    int64_t cpu_time; /* since the tick before */
    /* The children that it waits for, in a list of the caller's. */
    size_t first_awaited;
    size_t awaited_count;
} ThreadHistory;

typedef struct ThreadHistories {
    ThreadHistory *by_thread; /* by ThreadId */
    size_t count;
    Interner shared; /* SharedSamples */
} ThreadHistories;

/* The CPU dataset must be the profile's first. */
ThreadHistories thread_histories_create(Assembly *assembly);
void thread_histories_destroy(ThreadHistories *histories);

/* Moves on to a tick. If Seam missed it, `is_missed` lets the waits on either side reach it. */
void thread_history_advance(const Assembly *assembly, ThreadHistory *history, int64_t time,
                            bool is_missed);

/* Where it is at that tick, which stands for `weight` of its time. */
StackId thread_history_stack(Assembly *assembly, ThreadHistory *history, int64_t time,
                             int64_t weight);
