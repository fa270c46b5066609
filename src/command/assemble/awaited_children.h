/* Which of its child processes a blocked thread is waiting for. */
#pragma once

#include "assemble/thread_history.h"

typedef struct LiveProcess LiveProcess;
typedef ARRAY(LiveProcess *) LiveProcesses;

/* A process, through all its execs. */
struct LiveProcess {
    const Execution *first;
    int64_t end;
    int64_t tick_before_exit; /* zero unless it has ended by itself */
    bool is_background; /* it has the marks of a shell's background job, maybe by inheritance */

    /* While nobody waits for it, and its parent has not been seen to go on without it. */
    int64_t unpaid;
    int64_t parents_cpu_time;

    /* At one tick. */
    int64_t time;
    ARRAY(ThreadHistory *) histories;
    const LiveProcess *parent;
    LiveProcesses children;
    bool is_awaited;
};

/* A fork that goes on in its parent's program. Any other child, and any subshell, is a command. */
static inline bool process_is_worker(const LiveProcess *process) {
    const Execution *execution = process->first;
    return execution_is_forked(execution) && !execution_has(execution, SEAM_RUNS_COMMANDS) &&
           !execution->next && !execution->last_exec;
}

/* Whether it does anything but wait for the rest of its pipeline. */
bool process_is_at_work(const LiveProcess *process);

/* Whether a shell has started it, and not with `&`, as far as can be told. */
bool process_is_foreground(const LiveProcess *process);

/*
 * Fills `awaited` with the children that get the time of `history`, a thread of `process`. It sets
 * their `is_awaited`, and that of the idle members of their pipeline.
 */
void awaited_find(const Naming *naming, const LiveProcess *process, const ThreadHistory *history,
                  LiveProcesses *awaited);
