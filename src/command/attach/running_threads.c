/* Starts to follow a process that is running. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "attach/outside_sampler.h"
#include "base/clock.h"
#include "base/memory.h"
#include "system/permissions.h"
#include "system/running_process.h"

/* A younger process may have libraries that are not relocated yet. */
#define LONGEST_LOADING (30 * MILLISECOND)

/* Returns zero, or an errno. */
static int follow_thread(OutsideSampler *sampler, pid_t pid, pid_t tid, int64_t start) {
    const int cause = perf_events_follow(&sampler->events, tid);
    if (cause != 0) {
        return cause;
    }
    ProcThread files = proc_thread_of(pid, tid);
    const int counter = sampler->is_polling ? -1 : perf_counter_open(tid);
    const int64_t clock = proc_thread_read_progress(&files).cpu_clock;
    proc_thread_close(&files);
    WireThread wire = {.pid = pid,
                       .tid = tid,
                       .origin = tid == pid ? WIRE_BY_EXEC : WIRE_BY_THREAD,
                       .time = clock_now(CLOCK_MONOTONIC),
                       .cpu_clock = start ? clock : 0};
    proc_thread_name(tid, wire.name, sizeof wire.name);
    SampledThread *sampled = outside_add_thread(sampler, wire);
    sampled->counter = counter;
    sampled->counted = wire.cpu_clock;
    sampled->clock_base = clock - wire.cpu_clock;
    return 0;
}

/*
 * A thread that we have not reached may start another, so it lists them until none is new. Those
 * that have inherited events are known by then, from the record of their start.
 */
static int follow_threads(OutsideSampler *sampler, pid_t pid, int64_t start) {
    enum { MOST_ROUNDS = 16 };
    bool has_grown = true;
    int cause = 0;
    for (int round = 0; has_grown && cause == 0 && round < MOST_ROUNDS; round++) {
        Pids tids = process_threads(pid);
        has_grown = false;
        if (round > 0) {
            outside_collect(sampler, false);
        }
        for (size_t i = 0; i < tids.count && cause == 0; i++) {
            const int result = outside_thread(sampler, tids.items[i])
                                   ? ESRCH
                                   : follow_thread(sampler, pid, tids.items[i], start);
            has_grown |= result == 0;
            cause = result == ESRCH ? 0 : result;
        }
        /* What it maps from now on is in the kernel's records. */
        if (round == 0 && has_grown) {
            const WireId process = outside_process(sampler, pid)->wire.id;
            AddressSpace *space = remote_space(sampler->remote, process);
            /* A first thread that has ended shows no mappings. */
            for (size_t i = 0; i < tids.count && (i == 0 || space->modules.count == 0); i++) {
                address_space_read_maps(space, tids.items[i]);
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
    return permissions_check_trace(pid, error) && permissions_explain_perf(cause, error);
}

/* With a `start` of zero, its past is left out. */
static bool follow_process(OutsideSampler *sampler, pid_t pid, int64_t start, Error *error) {
    if (sampler->is_polling && !permissions_check_trace(pid, error)) {
        return false;
    }
    const WireProcess wire = {.pid = pid,
                              .parent_pid = (pid_t)proc_status_number(pid, "PPid"),
                              .time = start ? start : process_start_time(pid)};
    const WireId id = outside_add_process(sampler, wire)->wire.id;
    /* This takes a while for a large runtime, and no sample is to wait for it. */
    if (!start && clock_now(CLOCK_MONOTONIC) - wire.time > LONGEST_LOADING) {
        address_space_read_maps(remote_space(sampler->remote, id), pid);
        remote_recognize(sampler->remote, &(RemoteThread){.process = id, .pid = pid, .tid = pid});
    }
    const int cause = follow_threads(sampler, pid, start);
    if (!outside_process(sampler, pid)) {
        remote_drop(sampler->remote, id);
    }
    return cause == 0 || explain(pid, cause, error);
}

bool outside_join(OutsideSampler *sampler, pid_t pid, int64_t start, Error *error) {
    return outside_open(sampler, error) && follow_process(sampler, pid, start, error);
}

bool outside_attach(OutsideSampler *sampler, pid_t pid, Error *error) {
    if (!outside_open(sampler, error) || !follow_process(sampler, pid, 0, error)) {
        return false;
    }
    Pids descendants = {0};
    ARRAY_PUSH(&descendants, pid);
    for (size_t i = 0; i < descendants.count; i++) {
        const pid_t member = descendants.items[i];
        Error problem;
        if (member == getpid()) {
            continue;
        }
        outside_collect(sampler, false);
        if (!outside_process(sampler, member) && !follow_process(sampler, member, 0, &problem) &&
            process_is_alive(member)) {
            capture_warn(sampler->capture, "Process %d has no samples: %s.", member,
                         problem.message);
        }
        process_add_children(&descendants, member);
    }
    ARRAY_FREE(&descendants);
    /* Files that are looked for later, such as those of native code, are then the container's. */
    Sources *sources = &sampler->capture->files->sources;
    sources->root = sources->roots.count > 0 ? sources->roots.items[0] : ROOT_OURS;
    return true;
}
