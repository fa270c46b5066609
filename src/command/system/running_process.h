/* A process that Seam did not start. */
#pragma once

#include <signal.h>
#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

typedef ARRAY(pid_t) Pids;

typedef struct RunningProcess {
    int fd; /* a pidfd, which stays with it even if its id is reused */
    sigset_t mask;
    bool is_left;
} RunningProcess;

/* Until running_process_close, the signals that would end this process end the recording instead.
 */
bool running_process_open(RunningProcess *target, pid_t pid, Error *error);
void running_process_close(RunningProcess *target);

/* Whether it has ended, or we have been told to leave it. */
bool running_process_is_over(RunningProcess *target);

/* There are none if it has ended, or is in the middle of an exec. */
Strings process_arguments(pid_t pid);

/* The arguments of a process to attach to, ended by NULL. */
bool process_command(pid_t pid, Strings *command, Error *error);

/* The path of its program, or NULL. The caller frees it. */
char *process_program(pid_t pid);

/* On CLOCK_MONOTONIC, but never negative. */
int64_t process_start_time(pid_t pid);

bool process_is_alive(pid_t pid);

/* Whether it is alive, and may have started between these times. That tells reused pids apart. */
bool process_started_between(pid_t pid, int64_t earliest, int64_t latest);

/* Whether it is in the middle of an exec, when /proc shows neither program. */
bool process_is_changing(pid_t pid);

/* Whether it has this file mapped, or its environment named the file when it started. */
bool process_knows_file(pid_t pid, const char *path);

/* The first thread comes first. */
Pids process_threads(pid_t pid);
void proc_thread_name(pid_t tid, char *name, size_t capacity);
void process_add_children(Pids *pids, pid_t parent);

/* It comes first, and each descendant comes after its parent. */
Pids process_descendants(pid_t pid);
