/* Starts to follow a process that is running. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "attach/perf_sampler.h"
#include "base/clock.h"
#include "base/memory.h"
#include "system/running_process.h"

/* Returns zero, or an errno. */
static int follow_thread(Outside *outside, pid_t pid, pid_t tid, int64_t start) {
    const int cause = perf_events_follow(&outside->events, tid);
    if (cause != 0) {
        return cause;
    }
    TaskFiles files = task_files_of(pid, tid);
    const int counter = perf_counter_open(tid);
    const int64_t clock = task_read_progress(&files).cpu_clock;
    task_files_close(&files);
    WireThread wire = {.pid = pid,
                       .tid = tid,
                       .origin = tid == pid ? WIRE_BY_EXEC : WIRE_BY_THREAD,
                       .time = clock_now(CLOCK_MONOTONIC),
                       .cpu_clock = start ? clock : 0};
    target_thread_name(tid, wire.name, sizeof wire.name);
    Task *task = outside_add_task(outside, wire);
    task->counter = counter;
    task->counted = wire.cpu_clock;
    task->clock_base = clock - wire.cpu_clock;
    return 0;
}

/*
 * A thread that we have not reached may start another, so it lists them until none is new. Those
 * that have inherited events are known by then, from the news of their start.
 */
static int follow_threads(Outside *outside, pid_t pid, int64_t start) {
    enum { MOST_ROUNDS = 16 };
    bool has_grown = true;
    int cause = 0;
    for (int round = 0; has_grown && cause == 0 && round < MOST_ROUNDS; round++) {
        Pids tids = target_threads(pid);
        has_grown = false;
        if (round > 0) {
            outside_collect(outside, false);
        }
        for (size_t i = 0; i < tids.count && cause == 0; i++) {
            const int result = outside_task(outside, tids.items[i])
                                   ? ESRCH
                                   : follow_thread(outside, pid, tids.items[i], start);
            has_grown |= result == 0;
            cause = result == ESRCH ? 0 : result;
        }
        /* What it maps from now on is in the news. */
        if (round == 0 && has_grown) {
            const WireId process = outside_process(outside, pid)->wire.id;
            ARRAY_EACH(tid, &tids) {
                if (remote_space(outside->remote, process)->modules.count == 0) {
                    space_read_maps(remote_space(outside->remote, process), *tid);
                }
            }
        } else if (round == 0 && cause == 0) {
            cause = ESRCH;
        }
        ARRAY_FREE(&tids);
    }
    return cause;
}

static bool explain(pid_t pid, int cause, Error *error) {
    if (cause == ESRCH) {
        return FAIL(error, "it has ended");
    }
    if (cause == EMFILE) {
        return FAIL(error, "its threads need more open files than ulimit -Hn allows");
    }
    if (cause != EACCES && cause != EPERM) {
        return FAIL(error, "perf_event_open: %s", strerror(cause));
    }
    return FAIL(error, "permission denied: %s",
                task_status_number(pid, "Uid") != getuid()
                    ? "it belongs to another user"
                    : "it has privileges, or has asked not to be inspected");
}

/* With a `start` of zero, its past is left out. */
static bool follow_process(Outside *outside, pid_t pid, int64_t start, Error *error) {
    const WireProcess wire = {.pid = pid,
                              .parent_pid = (pid_t)task_status_number(pid, "PPid"),
                              .time = start ? start : target_start_time(pid)};
    const WireId id = outside_add_process(outside, wire)->wire.id;
    const int cause = follow_threads(outside, pid, start);
    if (!outside_process(outside, pid)) {
        remote_drop(outside->remote, id);
    }
    return cause == 0 || explain(pid, cause, error);
}

bool outside_join(Outside *outside, pid_t pid, int64_t start, Error *error) {
    return outside_open(outside, error) && follow_process(outside, pid, start, error);
}

bool outside_attach(Outside *outside, pid_t pid, Error *error) {
    if (!outside_open(outside, error) || !follow_process(outside, pid, 0, error)) {
        return false;
    }
    Pids family = {0};
    ARRAY_PUSH(&family, pid);
    for (size_t i = 0; i < family.count; i++) {
        const pid_t member = family.items[i];
        Error problem;
        if (member == getpid()) {
            continue;
        }
        outside_collect(outside, false);
        if (!outside_process(outside, member) && !follow_process(outside, member, 0, &problem) &&
            target_is_alive(member)) {
            CAPTURE_WARN(outside->capture, "Process %d has no samples: %s.", member,
                         problem.message);
        }
        target_add_children(&family, member);
    }
    ARRAY_FREE(&family);
    return true;
}
