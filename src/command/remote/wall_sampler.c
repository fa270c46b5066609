#include "remote/wall_sampler.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "system/permissions.h"

/* Reading a process's maps would cost a brief one more than its wait is worth. */
#define YOUNGEST_UNWOUND (3 * MILLISECOND)
#define RETRY_INTERVAL (5 * MILLISECOND)
#define LONGEST_NAMING_PAUSE (5 * SECOND)
#define NOTICEABLE_PAUSE (100 * MILLISECOND)

void wall_sampler_init(WallSampler *sampler, Capture *capture, WireHeader *header, Remote *remote) {
    *sampler = (WallSampler){.capture = capture,
                             .header = header,
                             .remote = remote,
                             .period = header->period,
                             .own_files = proc_thread_of(getpid(), gettid())};
    task_sampler_init(&sampler->tasks, capture, header, remote);
}

void wall_sampler_free(WallSampler *sampler) {
    ARRAY_EACH(watched, &sampler->threads)
        proc_thread_close(&watched->files);
    proc_thread_close(&sampler->own_files);
    task_sampler_free(&sampler->tasks);
    ARRAY_FREE(&sampler->threads);
    ARRAY_FREE(&sampler->waits.background);
    ARRAY_FREE(&sampler->waits.ticks);
    ARRAY_FREE(&sampler->waits.all);
}

/* After an exec the kernel's thread is the same, and ours is a new one. */
static void add_thread(WallSampler *sampler, const WireThread *thread, WireId process) {
    const bool is_main = thread->origin == WIRE_BY_EXEC || thread->origin == WIRE_BY_FORK;
    for (size_t i = sampler->threads.count; is_main && i-- > 0;) {
        WallThread *watched = &sampler->threads.items[i];
        if (watched->files.tid == thread->tid && watched->thread > thread->id) {
            return;
        }
        if (watched->files.tid == thread->tid) {
            remote_forget(sampler->remote, watched->process);
            proc_thread_close(&watched->files);
            *watched = sampler->threads.items[--sampler->threads.count];
        }
    }
    ARRAY_PUSH(&sampler->threads, (WallThread){.thread = thread->id,
                                               .process = process,
                                               .files = proc_thread_of(thread->pid, thread->tid),
                                               .next_check = is_main ? 0 : INT64_MAX});
}

static void add_new_threads(WallSampler *sampler) {
    Capture *capture = sampler->capture;
    ARRAY_EACH(id, &capture->processes.new_threads) {
        const WireThread *thread = capture_thread(capture, *id);
        const RawProcess *process = capture_process_of(capture, *id);
        if (thread && thread->origin != WIRE_BY_LIBRARY) {
            add_thread(sampler, thread, process ? process->wire.id : 0);
        }
    }
    capture->processes.new_threads.count = 0;
}

/* The oldest request makes room, and its wait is asked about again later. */
static void ask_walker_thread(WallSampler *sampler, const WallThread *watched, const Wait *wait) {
    const RawThread *thread = capture_raw_thread(sampler->capture, watched->thread);
    WireRequest *request = &sampler->header->requests[sampler->request_count++ % WIRE_MAX_REQUESTS];
    request->process = 0;
    request->stack = wait->stack;
    request->thread = watched->thread;
    request->tid = watched->files.tid;
    request->cpu_clock = watched->progress.cpu_clock;
    request->thread_pointer = thread->pointer;
    request->sp = wait->sp;
    request->pc = wait->pc;
    request->process = thread->pointer ? watched->process : 0;
    sampler->header->requests_made++;
    syscall(SYS_futex, &sampler->header->requests_made, FUTEX_WAKE_BITSET, INT_MAX, NULL, NULL,
            wire_request_bit(watched->process));
}

static bool has_stood_still(const WallThread *watched, Progress progress) {
    return memcmp(&progress, &watched->progress, sizeof progress) == 0;
}

static void warn_if_forbidden(WallSampler *sampler, pid_t tid) {
    Error error;
    if (!permissions_check_trace(tid, &error)) {
        capture_warn(sampler->capture, "Some waits have no stack: %s.", error.message);
    }
}

static void find_stack(WallSampler *sampler, WallThread *watched, const Wait *wait, int64_t now) {
    const RawProcess *process = capture_process(sampler->capture, watched->process);
    if (!process || !wait->sp || now < watched->next_walk ||
        samples_find(&sampler->capture->samples, wait->stack)) {
        return;
    }
    const RemoteThread thread = {watched->process,       watched->thread, watched->files.pid,
                                 watched->files.tid,     wait->sp,        wait->pc,
                                 watched->files.argument};
    if (process->walker_thread.is_running && watched->progress.turns > 0) {
        ask_walker_thread(sampler, watched, wait);
    } else if (now - process->wire.time < YOUNGEST_UNWOUND) {
        return;
    } else if (!remote_walk(sampler->remote, &thread)) {
        warn_if_forbidden(sampler, thread.tid);
    } else if (has_stood_still(watched, proc_thread_read_progress(&watched->files))) {
        remote_keep(sampler->remote, wait->stack, (WireSample){.time = clock_now(CLOCK_MONOTONIC)});
    }
    watched->next_walk = now + RETRY_INTERVAL + (now - wait->first) / 2;
}

/* Another thread may rename one that is blocked. That is ever less likely as it grows older. */
static void ask_for_name(WallSampler *sampler, WallThread *watched, int64_t now) {
    const WireThread *wire = capture_thread(sampler->capture, watched->thread);
    const int64_t pause = RETRY_INTERVAL + (wire ? (now - wire->time) / 4 : 0);
    watched->next_naming = now + (pause < LONGEST_NAMING_PAUSE ? pause : LONGEST_NAMING_PAUSE);
    remote_name_thread(sampler->remote, &(RemoteThread){.process = watched->process,
                                                        .thread = watched->thread,
                                                        .pid = watched->files.pid,
                                                        .tid = watched->files.tid});
}

/*
 * A shell marks a job between its fork and its exec. So a fork is checked again and again, and a
 * program only as it starts, before it can have made such changes itself.
 */
static void check_for_background(WallSampler *sampler, WallThread *watched, int64_t now) {
    const WireThread *thread = capture_thread(sampler->capture, watched->thread);
    watched->next_check = INT64_MAX;
    watched->is_background = proc_thread_looks_like_background_job(&watched->files);
    if (watched->is_background) {
        ARRAY_PUSH(&sampler->waits.background, watched->thread);
    } else if (thread && thread->origin == WIRE_BY_FORK) {
        watched->next_check = now + (now - thread->time);
    }
}

static void add_wait(WallSampler *sampler, WallThread *watched, const Wait *wait) {
    ARRAY_PUSH(&sampler->waits.all, *wait);
    watched->wait = sampler->waits.all.count;
}

/* Returns false if the thread has gone. */
static bool look_anew(WallSampler *sampler, WallThread *watched, int64_t now) {
    Wait wait = {.thread = watched->thread, .first = now};
    const ThreadState state = proc_thread_read_state(&watched->files, &wait);
    watched->wait = 0;
    if (state == THREAD_BLOCKED_UNREADABLE) {
        capture_warn(
            sampler->capture,
            "Seam may not look into some of the processes, so their waits have no stack or "
            "system call. A seccomp filter, kernel.yama.ptrace_scope or setuid forbids it.");
    }
    if (state >= THREAD_BLOCKED) {
        wait.stack = atomic_fetch_add(&sampler->header->last_id, 1) + 1;
        add_wait(sampler, watched, &wait);
        watched->next_walk = 0;
    }
    return state != THREAD_GONE;
}

/* `progress` is read first, or a thread that moves on in between would stay in the old wait. */
static bool look(WallSampler *sampler, WallThread *watched, Progress progress, int64_t now) {
    const bool is_still_waiting =
        watched->wait && progress.turns > 0 && has_stood_still(watched, progress);
    watched->progress = progress;
    if (!is_still_waiting && !look_anew(sampler, watched, now)) {
        return false;
    }
    capture_note_alive(sampler->capture, watched->thread, now);
    if (now >= watched->next_check) {
        check_for_background(sampler, watched, now);
    }
    if (watched->wait) {
        Wait *wait = &sampler->waits.all.items[watched->wait - 1];
        wait->last = now;
        find_stack(sampler, watched, wait, now);
    }
    if (watched->wait && now >= watched->next_naming) {
        ask_for_name(sampler, watched, now);
    }
    return true;
}

/*
 * The time since the last tick that Seam has neither worked, nor waited for a processor, nor meant
 * to rest, it was stopped. Returns when that stop ended, or zero.
 */
static int64_t find_own_stop(const WallSampler *sampler, Progress after) {
    enum { REST_PER_WORK = 4 };
    const Progress before = sampler->own_progress;
    const int64_t work = after.cpu_clock - before.cpu_clock;
    const unsigned halvings = sampler->header->halvings % (WIRE_MAX_HALVINGS + 1);
    const int64_t rest = (sampler->period << halvings) + REST_PER_WORK * work;
    const int64_t end = clock_now(CLOCK_MONOTONIC) - work - (after.delay - before.delay);
    return before.turns > 0 && end - sampler->last_tick > rest + NOTICEABLE_PAUSE ? end : 0;
}

/* Whether Seam was stopped after `now`, so that what it reads next is not of that time. */
static bool was_stopped_since(WallSampler *sampler, int64_t now) {
    return clock_now(CLOCK_MONOTONIC) - now > NOTICEABLE_PAUSE &&
           find_own_stop(sampler, proc_thread_read_progress(&sampler->own_files)) > now;
}

/* A thread that was running needs no turn to stop, and Seam may go on before it has had one. */
static bool awaits_turn(WallThread *watched) {
    Wait wait = {0};
    return !watched->wait &&
           (proc_thread_read_state(&watched->files, &wait) == THREAD_RUNNING || wait.is_stopped);
}

/* Ctrl-Z stops Seam's whole process group. That wakes each thread, which then does nothing. */
static bool was_stopped_too(const WallSampler *sampler, WallThread *watched, int64_t end) {
    enum { MOST_TURNS = 10, SLACK = 50 * MILLISECOND };
    const RawThread *thread = capture_raw_thread(sampler->capture, watched->thread);
    const Progress before = watched->progress;
    const Progress after = proc_thread_read_progress(&watched->files);
    const int64_t start = sampler->last_tick + SLACK;
    if (!thread || thread->wire.time > start ||
        (thread->last_seen > start && thread->last_seen < end - SLACK)) {
        return false;
    }
    if (after.turns == 0) { /* it has ended: just now, or by a signal, which leaves no record */
        return thread->last_seen > start || thread->last_seen == sampler->last_tick;
    }
    return getpgid(watched->files.pid) == getpgrp() &&
           (after.turns > before.turns || awaits_turn(watched)) &&
           after.turns - before.turns <= MOST_TURNS &&
           after.cpu_clock - before.cpu_clock < (end - sampler->last_tick) / 2;
}

/* Each thread that was stopped with Seam stayed where it had been at the last tick. */
static void add_stop(WallSampler *sampler, int64_t end) {
    ARRAY_EACH(watched, &sampler->threads) {
        if (was_stopped_too(sampler, watched, end)) {
            Wait wait = watched->wait ? sampler->waits.all.items[watched->wait - 1]
                                      : (Wait){.thread = watched->thread, .syscall = NO_SYSCALL};
            wait.first = sampler->last_tick + 1;
            wait.last = end;
            wait.is_stopped = true;
            ARRAY_PUSH(&sampler->waits.all, wait);
            capture_note_alive(sampler->capture, watched->thread, end);
        }
    }
}

static void sample_tasks(WallSampler *sampler, int64_t now) {
    TaskThreads threads = {0};
    ARRAY_EACH(watched, &sampler->threads) {
        if (task_sampler_wants(&sampler->tasks, watched->process)) {
            watched->own_tid =
                watched->own_tid ? watched->own_tid : proc_thread_own_id(watched->files.tid);
            ARRAY_PUSH(&threads,
                       (TaskThread){
                           {.process = watched->process,
                            .thread = watched->thread,
                            .pid = watched->files.pid,
                            .tid = watched->files.tid},
                           watched->own_tid,
                           watched->wait ? sampler->waits.all.items[watched->wait - 1].stack : 0});
        }
    }
    task_sampler_tick(&sampler->tasks, &threads, now);
    ARRAY_FREE(&threads);
}

/* Returns false if a stop cut it short. The other threads then stay as they were before that. */
static bool look_at_all(WallSampler *sampler, int64_t now) {
    size_t kept = 0;
    bool is_current = true;
    ARRAY_EACH(watched, &sampler->threads) {
        const Progress progress = proc_thread_read_progress(&watched->files);
        is_current = is_current && !was_stopped_since(sampler, now);
        if (!is_current || look(sampler, watched, progress, now)) {
            sampler->threads.items[kept++] = *watched;
            continue;
        }
        if (watched->files.tid == watched->files.pid) {
            remote_forget(sampler->remote, watched->process);
        }
        proc_thread_close(&watched->files);
    }
    sampler->threads.count = kept;
    return is_current;
}

bool wall_sampler_tick(WallSampler *sampler, int64_t now) {
    add_new_threads(sampler);
    const Progress own = proc_thread_read_progress(&sampler->own_files);
    const int64_t end_of_stop = find_own_stop(sampler, own);
    if (end_of_stop > now + NOTICEABLE_PAUSE / 2) {
        return false;
    }
    const int64_t delay = sampler->last_tick ? own.delay - sampler->own_progress.delay : 0;
    sampler->waits.starved_time += delay > NOTICEABLE_PAUSE ? delay : 0;
    sampler->own_progress = own;
    if (end_of_stop) {
        add_stop(sampler, end_of_stop);
        now = now > end_of_stop ? now : end_of_stop + 1;
    }
    sampler->last_tick = now;
    ARRAY_PUSH(&sampler->waits.ticks, now);
    if (!look_at_all(sampler, now)) {
        return false;
    }
    if (now >= sampler->tasks.next_tick) {
        sample_tasks(sampler, now);
    }
    return true;
}

void wall_sampler_forget(WallSampler *sampler) {
    Waits old = sampler->waits;
    sampler->waits = (Waits){0};
    task_sampler_forget(&sampler->tasks);
    ARRAY_EACH(watched, &sampler->threads) {
        if (watched->wait) {
            add_wait(sampler, watched, &old.all.items[watched->wait - 1]);
        }
        if (watched->is_background) {
            ARRAY_PUSH(&sampler->waits.background, watched->thread);
        }
    }
    ARRAY_FREE(&old.background);
    ARRAY_FREE(&old.ticks);
    ARRAY_FREE(&old.all);
}
