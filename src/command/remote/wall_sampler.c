#include "remote/wall_sampler.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

/* Reading a process's maps would cost a brief one more than its wait is worth. */
#define YOUNGEST_UNWOUND (3 * MILLISECOND)
#define RETRY_INTERVAL (5 * MILLISECOND)

void watcher_init(Watcher *watcher, Capture *capture, WireHeader *header, Remote *remote) {
    *watcher = (Watcher){.capture = capture,
                         .header = header,
                         .remote = remote,
                         .period = header->period,
                         .own_files = task_files_of(getpid(), gettid())};
}

void watcher_free(Watcher *watcher) {
    ARRAY_EACH(watched, &watcher->threads)
        task_files_close(&watched->files);
    task_files_close(&watcher->own_files);
    ARRAY_FREE(&watcher->threads);
    ARRAY_FREE(&watcher->waits.background);
    ARRAY_FREE(&watcher->waits.ticks);
    ARRAY_FREE(&watcher->waits.all);
}

/* After an exec the kernel's thread is the same, and ours is a new one. */
static void add_thread(Watcher *watcher, const WireThread *thread, WireId process) {
    const bool is_main = thread->origin == WIRE_BY_EXEC || thread->origin == WIRE_BY_FORK;
    for (size_t i = watcher->threads.count; is_main && i-- > 0;) {
        Watched *watched = &watcher->threads.items[i];
        if (watched->files.tid == thread->tid && watched->thread > thread->id) {
            return;
        }
        if (watched->files.tid == thread->tid) {
            remote_forget(watcher->remote, watched->process);
            task_files_close(&watched->files);
            *watched = watcher->threads.items[--watcher->threads.count];
        }
    }
    ARRAY_PUSH(&watcher->threads, (Watched){.thread = thread->id,
                                            .process = process,
                                            .files = task_files_of(thread->pid, thread->tid),
                                            .next_check = is_main ? 0 : INT64_MAX});
}

static void add_new_threads(Watcher *watcher) {
    Capture *capture = watcher->capture;
    ARRAY_EACH(id, &capture->new_threads) {
        const WireThread *thread = capture_thread(capture, *id);
        const RawProcess *process = capture_process_of(capture, *id);
        if (thread && thread->origin != WIRE_BY_LIBRARY) {
            add_thread(watcher, thread, process ? process->wire.id : 0);
        }
    }
    capture->new_threads.count = 0;
}

/* The oldest request makes room, and its wait is asked about again later. */
static void ask_stand_in(Watcher *watcher, const Watched *watched, const Wait *wait) {
    const RawThread *thread =
        interner_get(&watcher->capture->threads, &watched->thread, sizeof(WireId));
    WireRequest *request = &watcher->header->requests[watcher->request_count++ % WIRE_MAX_REQUESTS];
    request->process = 0;
    request->stack = wait->stack;
    request->thread = watched->thread;
    request->tid = watched->files.tid;
    request->cpu_clock = watched->progress.cpu_clock;
    request->thread_pointer = thread->pointer;
    request->sp = wait->sp;
    request->pc = wait->pc;
    request->process = thread->pointer ? watched->process : 0;
    watcher->header->requests_made++;
    syscall(SYS_futex, &watcher->header->requests_made, FUTEX_WAKE_BITSET, INT_MAX, NULL, NULL,
            wire_request_bit(watched->process));
}

static bool has_stood_still(Watched *watched) {
    const Progress progress = task_read_progress(&watched->files);
    return memcmp(&progress, &watched->progress, sizeof progress) == 0;
}

static void find_stack(Watcher *watcher, Watched *watched, const Wait *wait, int64_t now) {
    const RawProcess *process =
        interner_get(&watcher->capture->processes, &watched->process, sizeof(WireId));
    if (!process || !wait->sp || now < watched->next_walk ||
        capture_stack(watcher->capture, wait->stack)) {
        return;
    }
    const RemoteThread thread = {watched->process,   watched->thread, watched->files.pid,
                                 watched->files.tid, wait->sp,        wait->pc};
    if (process->stand_in.is_running && watched->progress.turns > 0) {
        ask_stand_in(watcher, watched, wait);
    } else if (now - process->wire.time < YOUNGEST_UNWOUND) {
        return;
    } else if (remote_walk(watcher->remote, &thread) && has_stood_still(watched)) {
        remote_keep(watcher->remote, wait->stack, (WireSample){.time = clock_now(CLOCK_MONOTONIC)});
    }
    watched->next_walk = now + RETRY_INTERVAL + (now - wait->first) / 2;
}

/*
 * A shell marks a job between its fork and its exec. So a fork is checked again and again, and a
 * program only as it starts, before it can have made such changes itself.
 */
static void check_for_background(Watcher *watcher, Watched *watched, int64_t now) {
    const WireThread *thread = capture_thread(watcher->capture, watched->thread);
    watched->next_check = INT64_MAX;
    watched->is_background = task_looks_like_background_job(&watched->files);
    if (watched->is_background) {
        ARRAY_PUSH(&watcher->waits.background, watched->thread);
    } else if (thread && thread->origin == WIRE_BY_FORK) {
        watched->next_check = now + (now - thread->time);
    }
}

static void add_wait(Watcher *watcher, Watched *watched, const Wait *wait) {
    ARRAY_PUSH(&watcher->waits.all, *wait);
    watched->wait = watcher->waits.all.count;
}

/* Returns false if the thread has gone. */
static bool look_anew(Watcher *watcher, Watched *watched, int64_t now) {
    Wait wait = {.thread = watched->thread, .first = now};
    /* This comes first, or a thread that moves on in between would seem to stay in the old wait. */
    watched->progress = task_read_progress(&watched->files);
    const TaskState state = task_read_state(&watched->files, &wait);
    watched->wait = 0;
    if (state == TASK_BLOCKED_UNSEEN) {
        CAPTURE_WARN(
            watcher->capture,
            "Seam may not look into some of the processes, so their waits have no stack or "
            "system call. A seccomp filter, kernel.yama.ptrace_scope or setuid forbids it.");
    }
    if (state >= TASK_BLOCKED) {
        wait.stack = atomic_fetch_add(&watcher->header->last_id, 1) + 1;
        add_wait(watcher, watched, &wait);
        watched->next_walk = 0;
    }
    return state != TASK_GONE;
}

static bool look(Watcher *watcher, Watched *watched, int64_t now) {
    const bool is_still_waiting =
        watched->wait && watched->progress.turns > 0 && has_stood_still(watched);
    if (!is_still_waiting && !look_anew(watcher, watched, now)) {
        return false;
    }
    capture_note_life(watcher->capture, watched->thread, now);
    if (now >= watched->next_check) {
        check_for_background(watcher, watched, now);
    }
    if (watched->wait) {
        Wait *wait = &watcher->waits.all.items[watched->wait - 1];
        wait->last = now;
        find_stack(watcher, watched, wait, now);
    }
    return true;
}

/*
 * The time since the last tick that Seam has neither worked, nor waited for a processor, nor meant
 * to rest, it was stopped. Returns when that stop ended, or zero.
 */
static int64_t check_own_thread(Watcher *watcher) {
    enum { NOTICEABLE = 100 * MILLISECOND, REST_PER_WORK = 4 };
    const Progress before = watcher->own_progress;
    const Progress after = watcher->own_progress = task_read_progress(&watcher->own_files);
    if (before.turns == 0) {
        return 0;
    }
    const int64_t work = after.cpu_clock - before.cpu_clock;
    const int64_t delay = after.delay - before.delay;
    const unsigned halvings = watcher->header->halvings % (WIRE_MAX_HALVINGS + 1);
    const int64_t rest = (watcher->period << halvings) + REST_PER_WORK * work;
    const int64_t end = clock_now(CLOCK_MONOTONIC) - work - delay;
    watcher->waits.starved_time += delay > NOTICEABLE ? delay : 0;
    return end - watcher->last_tick > rest + NOTICEABLE ? end : 0;
}

/* Ctrl-Z stops Seam's whole process group. That wakes each thread, which then does nothing. */
static bool was_stopped_too(const Watcher *watcher, Watched *watched, int64_t end) {
    enum { MOST_TURNS = 10, SLACK = 50 * MILLISECOND };
    const RawThread *thread =
        interner_get(&watcher->capture->threads, &watched->thread, sizeof(WireId));
    const Progress before = watched->progress;
    const Progress after = task_read_progress(&watched->files);
    const int64_t start = watcher->last_tick + SLACK;
    if (!thread || thread->wire.time > start ||
        (thread->last_seen > start && thread->last_seen < end - SLACK)) {
        return false;
    }
    if (after.turns == 0) { /* it has ended: just now, or by a signal, which leaves no record */
        return thread->last_seen > start || thread->last_seen == watcher->last_tick;
    }
    return getpgid(watched->files.pid) == getpgrp() && after.turns > before.turns &&
           after.turns - before.turns <= MOST_TURNS &&
           after.cpu_clock - before.cpu_clock < (end - watcher->last_tick) / 2;
}

/* Each thread that was stopped with Seam stayed where it had been at the last tick. */
static void add_stop(Watcher *watcher, int64_t end) {
    ARRAY_EACH(watched, &watcher->threads) {
        if (was_stopped_too(watcher, watched, end)) {
            Wait wait = watched->wait ? watcher->waits.all.items[watched->wait - 1]
                                      : (Wait){.thread = watched->thread, .syscall = NO_SYSCALL};
            wait.first = watcher->last_tick + 1;
            wait.last = end;
            wait.is_stopped = true;
            ARRAY_PUSH(&watcher->waits.all, wait);
            capture_note_life(watcher->capture, watched->thread, end);
        }
    }
}

void watcher_tick(Watcher *watcher, int64_t now) {
    size_t kept = 0;
    add_new_threads(watcher);
    const int64_t end_of_stop = check_own_thread(watcher);
    if (end_of_stop) {
        add_stop(watcher, end_of_stop);
        now = now > end_of_stop ? now : end_of_stop + 1;
    }
    watcher->last_tick = now;
    ARRAY_PUSH(&watcher->waits.ticks, now);
    ARRAY_EACH(watched, &watcher->threads) {
        if (look(watcher, watched, now)) {
            watcher->threads.items[kept++] = *watched;
            continue;
        }
        if (watched->files.tid == watched->files.pid) {
            remote_forget(watcher->remote, watched->process);
        }
        task_files_close(&watched->files);
    }
    watcher->threads.count = kept;
}

void watcher_forget(Watcher *watcher) {
    Waits old = watcher->waits;
    watcher->waits = (Waits){0};
    ARRAY_EACH(watched, &watcher->threads) {
        if (watched->wait) {
            add_wait(watcher, watched, &old.all.items[watched->wait - 1]);
        }
        if (watched->is_background) {
            ARRAY_PUSH(&watcher->waits.background, watched->thread);
        }
    }
    ARRAY_FREE(&old.background);
    ARRAY_FREE(&old.ticks);
    ARRAY_FREE(&old.all);
}
