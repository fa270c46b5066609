/*
 * Makes each followed thread's total true. An ordinary user's events skip the ticks that fall in
 * the kernel, so that time is what the thread's clock shows beyond its samples. It has no stack.
 */
#include <unistd.h>

#include "attach/perf_sampler.h"
#include "base/clock.h"
#include "capture/encode.h"

#define LOOK_INTERVAL (10 * MILLISECOND)
#define LOOK_INTERVAL_A_THREAD (200 * MICROSECOND)

/* perf's count of a thread comes just after the news of its exit. */
#define COUNT_DELAY (5 * MILLISECOND)

/* Time in the kernel is worth a word from this much on, if it is over a twentieth of the rest. */
#define NOTABLE_TIME (20 * MILLISECOND)
enum { NOTABLE_SHARE = 20 };

static int64_t least(int64_t left, int64_t right) {
    return left < right ? left : right;
}

void outside_read_clocks(Outside *outside, int64_t now) {
    outside->next_look =
        now + LOOK_INTERVAL + (int64_t)outside->open.count * LOOK_INTERVAL_A_THREAD;
    ARRAY_EACH(each, &outside->open) {
        Task *task = *each;
        if (!task->wire.id || task->exit_time) {
            continue;
        }
        const Progress progress = task_read_progress(&task->files);
        const int64_t clock = progress.cpu_clock - task->clock_base;
        if (progress.turns > 0) {
            task->clock = clock > task->clock ? clock : task->clock;
            task->look_time = now;
        } else if (task_read_state(&task->files, &(Wait){0}) == TASK_GONE) {
            task->exit_time = now; /* in case that news is lost */
        }
    }
}

/* Each processor's event may have run for up to a period since its last sample. */
static int64_t longest_tail(const Outside *outside, const Task *task) {
    const int processors = __builtin_popcountll(task->processors);
    return outside->events.period * (processors > 0 ? processors : 1);
}

/* Of some time that no sample has, takes the part that is not the kernel's. */
static int64_t take_unseen(Outside *outside, int64_t time) {
    const int64_t lost = least(time, outside->lost_time);
    outside->lost_time -= lost;
    return outside->events.sees_kernel ? time : lost;
}

static void charge(Outside *outside, Task *task, int64_t time, int64_t weight, bool in_kernel) {
    const WireSample sample = {.thread = task->wire.id,
                               .in_kernel = in_kernel,
                               .whole = true,
                               .time = time,
                               .weight = weight};
    if (weight > 0) {
        capture_add_sample(outside->capture, 0, &sample, &(WireNativeFrame){0});
        task->charged += weight;
    }
}

/* Leaves out as much as the next samples may stand for. */
static void charge_gap(Outside *outside, Task *task, int64_t clock, int64_t time) {
    const int64_t gap = clock - task->charged - longest_tail(outside, task);
    if (gap > 0) {
        const int64_t unseen = take_unseen(outside, gap);
        charge(outside, task, time, unseen, false);
        charge(outside, task, time, gap - unseen, true);
        outside->unplaced_time += gap - unseen;
    }
}

/* perf's count also has the time that a hypervisor took, so it serves only since the last look. */
static int64_t final_clock(const Task *task) {
    const int64_t counted =
        task->counted + (task->counter >= 0 ? perf_counter_read(task->counter) : 0);
    const int64_t since = least(counted - task->clock, task->exit_time - task->look_time);
    return task->clock + (since > 0 ? since : 0);
}

void outside_close_account(Outside *outside, Task *task, int64_t time, bool before_exec) {
    Followed *process = outside_process(outside, task->wire.pid);
    time = task->exit_time ? task->exit_time : time;
    if ((task->is_announced || !before_exec) && outside_announce(outside, task)) {
        const int64_t clock = before_exec ? task->charged : final_clock(task);
        charge_gap(outside, task, clock, time);
        const int64_t tail = clock > task->charged ? clock - task->charged : 0;
        const WireRemainder remainder = {.time = time,
                                         .thread = task->wire.id,
                                         .before_exec = before_exec,
                                         .cpu_clock = task->charged + tail,
                                         .user = task->unsent + tail};
        capture_send(outside->capture, WIRE_REMAINDER, &remainder, sizeof remainder, NULL, 0);
    }
    if (task->counter >= 0 && !before_exec) {
        close(task->counter);
    }
    task_files_close(&task->files);
    task->wire.id = 0;
    if (--process->living == 0) {
        remote_drop(outside->remote, process->wire.id);
    }
}

void outside_settle(Outside *outside, int64_t now, bool is_thorough) {
    size_t kept = 0;
    ARRAY_EACH(each, &outside->open) {
        Task *task = *each;
        if (task->wire.id && task->exit_time &&
            (is_thorough || now > task->exit_time + COUNT_DELAY)) {
            outside_close_account(outside, task, now, false);
        } else if (task->wire.id && !task->exit_time && task->wire.time < now - MILLISECOND &&
                   outside_announce(outside, task)) {
            if (task->clock - task->charged > outside_stride(outside)) {
                charge_gap(outside, task, task->clock, now);
            }
            capture_note_life(outside->capture, task->wire.id, now);
        }
        task->is_listed = task->wire.id != 0;
        if (task->is_listed) {
            outside->open.items[kept++] = task;
        }
    }
    outside->open.count = kept;
    if (outside->unplaced_time > NOTABLE_TIME &&
        outside->unplaced_time > outside->sampled_time / NOTABLE_SHARE) {
        CAPTURE_WARN(outside->capture,
                     "From outside, time in the kernel has a stack only for root, or where "
                     "kernel.perf_event_paranoid is 1 or less.");
    }
}

void outside_forget(Outside *outside) {
    Interner processes = outside->processes;
    Interner tasks = outside->tasks;
    outside->processes = INTERNER_OF(Followed);
    outside->tasks = INTERNER_OF(Task);
    ARRAY_EACH(each, &outside->open) {
        const WireThread *wire = &(*each)->wire;
        *(Followed *)interner_put(&outside->processes, &wire->pid, sizeof wire->pid) =
            *(Followed *)interner_put(&processes, &wire->pid, sizeof wire->pid);
        *each = memcpy(interner_put(&outside->tasks, &wire->tid, sizeof wire->tid), *each,
                       sizeof **each);
    }
    interner_free(&processes);
    interner_free(&tasks);
}

void outside_stop(Outside *outside) {
    perf_events_close(&outside->events);
    outside->is_open = false;
}

void outside_free(Outside *outside) {
    ARRAY_EACH(each, &outside->open) {
        if ((*each)->wire.id) {
            task_files_close(&(*each)->files);
        }
        if ((*each)->wire.id && (*each)->counter >= 0) {
            close((*each)->counter);
        }
    }
    ARRAY_FREE(&outside->open);
    interner_free(&outside->processes);
    interner_free(&outside->tasks);
    outside_stop(outside);
}
