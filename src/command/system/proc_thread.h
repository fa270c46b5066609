/* What /proc says of one thread, through descriptors that stay with it even if its id is reused. */
#pragma once

#include <sys/types.h>

#include "system/waits.h"

typedef struct ProcThread {
    pid_t pid;
    pid_t tid;
    /* Each is -1 until it is read. */
    int schedstat;
    int syscall;
    int stat;
    uint64_t argument; /* the first of its system call, when its state was last read */
} ProcThread;

/* It changes whenever the thread has run. All are zero where the kernel does not count them. */
typedef struct Progress {
    int64_t cpu_clock;
    int64_t delay; /* the time for which it has waited for a processor */
    int64_t turns;
} Progress;

typedef enum ThreadState {
    THREAD_GONE,
    THREAD_RUNNING,
    THREAD_BLOCKED,
    THREAD_BLOCKED_UNREADABLE
} ThreadState;

static inline ProcThread proc_thread_of(pid_t pid, pid_t tid) {
    return (ProcThread){pid, tid, -1, -1, -1, 0};
}

void proc_thread_close(ProcThread *files);

/* Whether it is on a processor, or waiting for one. */
bool proc_thread_is_running(ProcThread *files);

/*
 * What anyone may know of a thread. All is zero once it has begun to exit, which is when perf's
 * events end too. The kernel may then still take long to free the process's memory.
 */
typedef struct ThreadFacts {
    char name[WIRE_THREAD_NAME_SIZE];
    bool is_alive;
    bool is_running;
    uint64_t program; /* a key that changes with each exec. It is zero during one */
    uint64_t size;    /* of its address space */
} ThreadFacts;

ThreadFacts proc_thread_read_facts(ProcThread *files);

/* The address of a glibc thread's own variables, or zero. */
uintptr_t proc_thread_pointer(pid_t tid);

bool proc_thread_is_stopped(ProcThread *files);

/* A shell makes such a job ignore SIGINT or, with job control, gives it a process group. */
bool proc_thread_looks_like_background_job(ProcThread *files);

/* The last number on a line of its status, such as "Tgid"; or zero. */
long proc_status_number(pid_t tid, const char *field);

/* The id by which its own process knows it. */
static inline pid_t proc_thread_own_id(pid_t tid) {
    const pid_t own = (pid_t)proc_status_number(tid, "NSpid");
    return own ? own : tid;
}

Progress proc_thread_read_progress(ProcThread *files);

/* For a blocked thread it fills in `wait` from `sp` on, unless this user may not see that. */
ThreadState proc_thread_read_state(ProcThread *files, Wait *wait);
