/* What /proc says of one thread, through descriptors that stay with it even if its id is reused. */
#pragma once

#include <sys/types.h>

#include "system/waits.h"

typedef struct TaskFiles {
    pid_t pid;
    pid_t tid;
    /* Each is -1 until it is read. */
    int schedstat;
    int syscall;
    int stat;
} TaskFiles;

/* It changes whenever the thread has run. All are zero where the kernel does not count them. */
typedef struct Progress {
    int64_t cpu_clock;
    int64_t delay; /* the time for which it has waited for a processor */
    int64_t turns;
} Progress;

typedef enum TaskState { TASK_GONE, TASK_RUNNING, TASK_BLOCKED, TASK_BLOCKED_UNSEEN } TaskState;

static inline TaskFiles task_files_of(pid_t pid, pid_t tid) {
    return (TaskFiles){pid, tid, -1, -1, -1};
}

void task_files_close(TaskFiles *files);

/* Whether it is on a processor, or waiting for one. */
bool task_is_running(TaskFiles *files);

bool task_is_stopped(TaskFiles *files);

/* A shell makes such a job ignore SIGINT or, with job control, gives it a process group. */
bool task_looks_like_background_job(TaskFiles *files);

/* The last number on a line of its status, such as "Tgid"; or zero. */
long task_status_number(pid_t tid, const char *field);

Progress task_read_progress(TaskFiles *files);

/* For a blocked thread it fills in `wait` from `sp` on, unless this user may not see that. */
TaskState task_read_state(TaskFiles *files, Wait *wait);
