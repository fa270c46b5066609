/*
 * Lists each process's tasks at ticks of the wall clock, and charges each the time since the last
 * listing. It reads from outside, and skips ticks to keep to a fifth of a processor.
 */
#pragma once

#include "remote/unwinder.h"

/* A thread at this tick. */
typedef struct TaskThread {
    RemoteThread remote;
    pid_t own_tid; /* as its process knows it, which in a container is another number */
    WireId wait;   /* the id of its wait's stack, or zero if it is not blocked */
} TaskThread;

typedef ARRAY(TaskThread) TaskThreads;

typedef struct TaskSampler {
    Capture *capture;
    WireHeader *header;
    Remote *remote;
    Interner processes; /* by WireId */
    Interner stacks;    /* by a thread, a parent and frames, to the WireId of that stack */
    TaskList list;
    int64_t last_rest;
    int64_t next_tick;
} TaskSampler;

void task_sampler_init(TaskSampler *sampler, Capture *capture, WireHeader *header, Remote *remote);
void task_sampler_free(TaskSampler *sampler);

/* Call it as a period ends. The next listing covers the time since the last, so none is lost. */
void task_sampler_forget(TaskSampler *sampler);

/* Whether a process's runtime can have tasks. */
bool task_sampler_wants(const TaskSampler *sampler, WireId process);

/* Call it from `next_tick` on, with all threads of those processes. It sorts them. */
void task_sampler_tick(TaskSampler *sampler, TaskThreads *threads, int64_t now);

/* Call it before a profile is made. It tells the capture of the long waits that still go on. */
void task_sampler_settle(TaskSampler *sampler);
