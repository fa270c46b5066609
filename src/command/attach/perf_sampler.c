/* Keeps up with the followed processes, by the kernel's news. */
#include "attach/perf_sampler.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "capture/encode.h"

bool outside_open(Outside *outside, Error *error) {
    if (outside->is_open) {
        return true;
    }
    outside->processes = INTERNER_OF(Followed);
    outside->tasks = INTERNER_OF(Task);
    outside->is_open = perf_events_open(&outside->events, outside->header->period, error);
    if (!outside->is_open) {
        perf_events_close(&outside->events);
    }
    return outside->is_open;
}

Followed *outside_process(const Outside *outside, pid_t pid) {
    Followed *process = interner_get(&outside->processes, &pid, sizeof pid);
    return process && process->living > 0 ? process : NULL;
}

Task *outside_task(const Outside *outside, pid_t tid) {
    Task *task = interner_get(&outside->tasks, &tid, sizeof tid);
    return task && task->wire.id ? task : NULL;
}

static WireId new_id(const Outside *outside) {
    return atomic_fetch_add(&outside->header->last_id, 1) + 1;
}

static void close_accounts(Outside *outside, pid_t pid, int64_t time, const Task *calling_exec) {
    for (size_t i = 0; outside_process(outside, pid) && i < outside->open.count; i++) {
        Task *task = outside->open.items[i];
        if (task->wire.id && task->wire.pid == pid) {
            outside_close_account(outside, task, time, task == calling_exec);
        }
    }
}

Followed *outside_add_process(Outside *outside, WireProcess wire) {
    close_accounts(outside, wire.pid, wire.time, NULL);
    Followed *process = interner_put(&outside->processes, &wire.pid, sizeof wire.pid);
    wire.id = new_id(outside);
    *process = (Followed){.wire = wire};
    remote_follow(outside->remote, wire.id, wire.pid, wire.forked_from);
    return process;
}

Task *outside_add_task(Outside *outside, WireThread wire) {
    Task *task = interner_put(&outside->tasks, &wire.tid, sizeof wire.tid);
    if (task->wire.id) {
        outside_close_account(outside, task, wire.time, false);
    }
    if (!task->is_listed) {
        ARRAY_PUSH(&outside->open, task);
    }
    wire.id = new_id(outside);
    wire.timer = WIRE_TIMER_PERF;
    *task = (Task){.wire = wire,
                   .files = task_files_of(wire.pid, wire.tid),
                   .is_listed = true,
                   .counter = -1,
                   .charged = wire.cpu_clock,
                   .clock = wire.cpu_clock,
                   .look_time = wire.time};
    ((Followed *)interner_put(&outside->processes, &wire.pid, sizeof wire.pid))->living++;
    outside_announce(outside, task);
    return task;
}

bool outside_announce(Outside *outside, Task *task) {
    Followed *process = outside_process(outside, task->wire.pid);
    if (!process || process->is_awaited) {
        return false;
    }
    if (!process->is_announced) {
        capture_send(outside->capture, WIRE_PROCESS, &process->wire, sizeof process->wire, NULL, 0);
    }
    if (!task->is_announced) {
        capture_send(outside->capture, WIRE_THREAD, &task->wire, sizeof task->wire, NULL, 0);
    }
    return process->is_announced = task->is_announced = true;
}

static RemoteThread remote_thread(const Outside *outside, const Task *task) {
    return (RemoteThread){.process = outside_process(outside, task->wire.pid)->wire.id,
                          .thread = task->wire.id,
                          .pid = task->wire.pid,
                          .tid = task->wire.tid};
}

static void take_sample(Outside *outside, Task *task, const PerfNews *news) {
    task->charged += outside->events.period;
    task->unsent += outside->events.period;
    task->processors |= UINT64_C(1) << news->processor % (CHAR_BIT * sizeof task->processors);
    outside->sampled_time += outside->events.period;
    if (task->unsent < outside_stride(outside)) {
        return;
    }
    if (news->is_32_bit) {
        CAPTURE_WARN(outside->capture,
                     "%s is a 32-bit program, whose stacks Seam cannot read. It has only its time.",
                     task->wire.name);
    }
    const RemoteThread thread = remote_thread(outside, task);
    const bool has_run_on =
        !remote_has_script(outside->remote, thread.process) ||
        lateness_allows(&outside->lateness, outside->capture, news->time, &task->files);
    remote_walk_sample(outside->remote, &thread, &news->copy, has_run_on);
    remote_keep(
        outside->remote, 0,
        (WireSample){
            .in_kernel = news->in_kernel, .time = news->time, .weight = task->unsent, .count = 1});
    task->unsent = 0;
}

/* Only a shell stays at the place of its fork for long enough to be read there. */
static WireId find_fork_stack(Outside *outside, Task *parent, int64_t time) {
    if (!outside_announce(outside, parent)) {
        return 0;
    }
    const RemoteThread thread = remote_thread(outside, parent);
    if (clock_now(CLOCK_MONOTONIC) - time > LATENESS_LIMIT ||
        !remote_walk_shell(outside->remote, &thread)) {
        return 0;
    }
    const WireId id = new_id(outside);
    remote_keep(outside->remote, id, (WireSample){.time = time});
    return id;
}

static void take_fork(Outside *outside, const PerfNews *news) {
    Task *parent = outside_task(outside, news->parent_tid);
    const Task *known = outside_task(outside, news->tid); /* attaching may have listed it */
    if (!parent || (known && !known->exit_time)) {
        return;
    }
    WireThread thread = {.pid = news->pid,
                         .tid = news->tid,
                         .origin = news->pid == news->tid ? WIRE_BY_FORK : WIRE_BY_THREAD,
                         .time = news->time};
    memcpy(thread.name, parent->wire.name, sizeof thread.name);
    if (thread.origin == WIRE_BY_FORK) {
        const Followed *starter = outside_process(outside, parent->wire.pid);
        const WireProcess wire = {.forked_from = starter->wire.id,
                                  .fork_stack = find_fork_stack(outside, parent, news->time),
                                  .pid = news->pid,
                                  .parent_pid = parent->wire.pid,
                                  .time = news->time};
        outside_add_process(outside, wire);
    }
    outside_add_task(outside, thread);
}

/* Whichever thread calls exec, it goes on as the first, and the others end. */
static void take_exec(Outside *outside, const PerfNews *news) {
    const Followed before = *outside_process(outside, news->pid);
    const Task *old = outside_task(outside, news->tid);
    const Task kept = old && !old->exit_time ? *old : (Task){.counter = -1};
    WireThread thread = {.pid = news->pid,
                         .tid = news->tid,
                         .origin = WIRE_BY_EXEC,
                         .time = news->time,
                         .cpu_clock = kept.charged};
    snprintf(thread.name, sizeof thread.name, "%s", news->name);
    close_accounts(outside, news->pid, news->time, kept.wire.id ? old : NULL);
    if (before.is_announced) {
        const WireExec exec = {.time = news->time, .process = before.wire.id, .pid = news->pid};
        OWNED_STRING nowhere =
            memory_format("/dev/null/%s", news->name); /* only its name is known */
        capture_send(outside->capture, WIRE_EXEC, &exec, sizeof exec,
                     (const char *[]){NULL, nowhere}, 2);
    }
    outside_add_process(
        outside,
        (WireProcess){.pid = news->pid, .parent_pid = before.wire.parent_pid, .time = news->time});
    Task *task = outside_add_task(outside, thread);
    task->clock_base = kept.wire.id ? kept.clock_base : task_read_progress(&task->files).cpu_clock;
    task->counter = kept.counter;
    task->counted = kept.counted;
}

static void take_name(Outside *outside, Task *task, const char *name) {
    const bool was_announced = task->is_announced;
    snprintf(task->wire.name, sizeof task->wire.name, "%s", name);
    task->wire.revision++;
    task->is_announced = false;
    if (was_announced) {
        outside_announce(outside, task);
    }
}

static void take_loss(Outside *outside, int64_t count) {
    CAPTURE_WARN(outside->capture,
                 "Seam did not keep up with the samples from outside. Their time is under "
                 "(unsampled). Lower --hz, or raise ulimit -l; --buffer does not help with these.");
    outside->lost_time += count * outside->events.period;
    outside->header->lost_samples += (uint64_t)count;
    outside->header->lost_time += count * outside->events.period;
}

static void take_news(void *context, const PerfNews *news) {
    Outside *outside = context;
    Followed *process = outside_process(outside, news->pid);
    Task *task = process ? outside_task(outside, news->tid) : NULL;
    if (news->kind == PERF_NEWS_LOSS) {
        take_loss(outside, news->amount);
    } else if (news->kind == PERF_NEWS_FORK) {
        take_fork(outside, news);
    } else if (news->kind == PERF_NEWS_EXEC && process) {
        take_exec(outside, news);
    } else if (news->kind == PERF_NEWS_MAPPING && process) {
        space_add_mapping(remote_space(outside->remote, process->wire.id), &news->mapping);
    } else if (news->kind == PERF_NEWS_SAMPLE && process) {
        const WireThread unheard = {
            .pid = news->pid, .tid = news->tid, .origin = WIRE_BY_THREAD, .time = news->time};
        task = task ? task : outside_add_task(outside, unheard); /* its fork was among the lost */
        if (outside_announce(outside, task)) {
            take_sample(outside, task, news);
        }
    } else if (news->kind == PERF_NEWS_NAME && task) {
        take_name(outside, task, news->name);
    } else if (news->kind == PERF_NEWS_EXIT && task) {
        task->exit_time = news->time;
    } else if (news->kind == PERF_NEWS_COUNT && task) {
        task->counted += news->amount;
    }
}

bool outside_await_program(Outside *outside, Error *error) {
    if (!outside_open(outside, error)) {
        return false;
    }
    const int cause = perf_events_follow(&outside->events, 0);
    return cause == 0 || FAIL(error, "perf_event_open: %s", strerror(cause));
}

/* The first news will be of its exec, which replaces these two. */
void outside_adopt(Outside *outside, pid_t pid, int64_t time) {
    const WireProcess wire = {.pid = pid, .parent_pid = getpid(), .time = time};
    outside_add_process(outside, wire)->is_awaited = true;
    outside_add_task(outside, (WireThread){.pid = pid, .tid = pid, .time = time});
}

void outside_collect(Outside *outside, bool is_thorough) {
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    const bool is_due = is_thorough || now >= outside->next_look;
    if (!outside->is_open) {
        return;
    }
    /* Clocks come first, so that all samples of the time that they show are in. */
    if (is_due) {
        perf_events_sweep(&outside->events);
        outside_read_clocks(outside, now);
    }
    perf_events_drain(&outside->events, clock_now(CLOCK_MONOTONIC), take_news, outside);
    if (is_due) {
        outside_settle(outside, now, is_thorough);
    }
}

void outside_wait(Outside *outside, int64_t deadline, pid_t pid) {
    const Task *first = outside_task(outside, pid);
    const bool was_alive = first && !first->exit_time;
    for (int64_t now = 0; (now = clock_now(CLOCK_MONOTONIC)) < deadline;) {
        perf_events_wait(&outside->events, deadline - now);
        perf_events_drain(&outside->events, clock_now(CLOCK_MONOTONIC), take_news, outside);
        if (was_alive && first->exit_time) {
            return;
        }
    }
}
