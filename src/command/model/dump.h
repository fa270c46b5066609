/* What each thread and task of some processes was doing at one moment. */
#pragma once

#include "model/profile.h"

typedef struct ThreadAtMoment {
    ThreadId thread;
    StackId stack;
    StringId state; /* "running", "stopped", or "waiting in futex" */
} ThreadAtMoment;

/* The suspended tasks of one thread that have the same stack. */
typedef struct TasksAtMoment {
    ThreadId thread;
    StackId stack;
    int64_t count;
} TasksAtMoment;

/* Its ids are those of `profile`, whose figures mean nothing. */
typedef struct Dump {
    Profile profile;
    ARRAY(ThreadAtMoment) threads;
    ARRAY(TasksAtMoment) tasks;
} Dump;
