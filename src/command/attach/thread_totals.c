/*
 * Makes each followed thread's total true. An ordinary user's events skip the ticks that fall in
 * the kernel, so that time is what the thread's clock shows beyond its samples. It has no stack.
 */
#include <unistd.h>

#include "attach/outside_sampler.h"
#include "base/clock.h"

#define LOOK_INTERVAL (10 * MILLISECOND)
#define LOOK_INTERVAL_A_THREAD (200 * MICROSECOND)

/* perf's count of a thread comes just after the record of its exit. */
#define COUNT_DELAY (5 * MILLISECOND)

/* Time in the kernel is worth a word from this much on, if it is over a twentieth of the rest. */
#define NOTABLE_TIME (20 * MILLISECOND)
enum { NOTABLE_SHARE = 20 };

static int64_t least(int64_t left, int64_t right) {
    return left < right ? left : right;
}

void outside_note_clock(SampledThread *sampled, const Progress *progress, int64_t now) {
    const int64_t clock = progress->cpu_clock - sampled->clock_base;
    if (progress->turns > 0) {
        sampled->clock = clock > sampled->clock ? clock : sampled->clock;
        sampled->look_time = now;
    }
}

void outside_read_clocks(OutsideSampler *sampler, int64_t now) {
    sampler->next_look =
        now + LOOK_INTERVAL + (int64_t)sampler->open.count * LOOK_INTERVAL_A_THREAD;
    ARRAY_EACH(each, &sampler->open) {
        SampledThread *sampled = *each;
        if (!sampled->wire.id || sampled->exit_time) {
            continue;
        }
        const Progress progress = proc_thread_read_progress(&sampled->files);
        outside_note_clock(sampled, &progress, now);
        if (progress.turns == 0 &&
            proc_thread_read_state(&sampled->files, &(Wait){0}) == THREAD_GONE) {
            sampled->exit_time = now; /* in case that record is lost */
        }
    }
}

/*
 * Each processor's event may have run for up to a period since its last sample. Polls find a thread
 * running by chance, and may miss it for longer.
 */
static int64_t longest_tail(const OutsideSampler *sampler, const SampledThread *sampled) {
    enum { MOST_MISSED = 16 };
    const int processors =
        sampler->is_polling ? MOST_MISSED : __builtin_popcountll(sampled->processors);
    return sampler->events.period * (processors > 0 ? processors : 1);
}

/* Of some time that no sample has, takes the part that is not the kernel's. */
static int64_t take_unseen(OutsideSampler *sampler, int64_t time) {
    const int64_t lost = least(time, sampler->lost_time);
    sampler->lost_time -= lost;
    return sampler->events.sees_kernel ? time : lost;
}

static void charge(OutsideSampler *sampler, SampledThread *sampled, int64_t time, int64_t weight,
                   bool in_kernel) {
    const WireSample sample = {.thread = sampled->wire.id,
                               .in_kernel = in_kernel,
                               .whole = true,
                               .time = time,
                               .weight = weight};
    if (weight > 0) {
        capture_add_sample(sampler->capture, 0, &sample, &(WireNativeFrame){0}, (WireLinks){0});
        sampled->charged += weight;
    }
}

/* Leaves out as much as the next samples may stand for. */
static void charge_gap(OutsideSampler *sampler, SampledThread *sampled, int64_t clock,
                       int64_t time) {
    const int64_t gap = clock - sampled->charged - longest_tail(sampler, sampled);
    if (gap > 0) {
        const int64_t unseen = take_unseen(sampler, gap);
        charge(sampler, sampled, time, unseen, false);
        charge(sampler, sampled, time, gap - unseen, true);
        sampler->unplaced_time += gap - unseen;
    }
}

/* perf's count also has the time that a hypervisor took, so it serves only since the last look. */
static int64_t final_clock(const SampledThread *sampled) {
    const int64_t counted =
        sampled->counted + (sampled->counter >= 0 ? perf_counter_read(sampled->counter) : 0);
    const int64_t since = least(counted - sampled->clock, sampled->exit_time - sampled->look_time);
    return sampled->clock + (since > 0 ? since : 0);
}

/* Perf's events end before the kernel frees the process's memory. Assembly adds that time. */
static void send_exit(OutsideSampler *sampler, const SampledProcess *process, WireId thread) {
    SampledProcess *parent = outside_process(sampler, process->wire.parent_pid);
    const WireExit exit = {.time = process->end_time,
                           .cpu_time = process->cpu_time,
                           .thread = thread,
                           .pid = process->wire.pid,
                           .parent_pid = process->wire.parent_pid};
    capture_send(sampler->capture, WIRE_EXIT, &exit, sizeof exit, NULL, 0);
    if (parent) {
        parent->cpu_time += process->cpu_time;
    }
}

void outside_end_thread(OutsideSampler *sampler, SampledThread *sampled, int64_t time,
                        bool before_exec) {
    SampledProcess *process = outside_process(sampler, sampled->wire.pid);
    time = sampled->exit_time ? sampled->exit_time : time;
    if ((sampled->is_announced || !before_exec) && outside_announce(sampler, sampled)) {
        const int64_t clock = before_exec ? sampled->charged : final_clock(sampled);
        charge_gap(sampler, sampled, clock, time);
        const int64_t tail = clock > sampled->charged ? clock - sampled->charged : 0;
        const WireRemainder remainder = {.time = time,
                                         .thread = sampled->wire.id,
                                         .before_exec = before_exec,
                                         .cpu_clock = sampled->charged + tail,
                                         .user = sampled->unsent + tail};
        capture_send(sampler->capture, WIRE_REMAINDER, &remainder, sizeof remainder, NULL, 0);
        process->cpu_time += remainder.cpu_clock;
        process->end_time = time > process->end_time ? time : process->end_time;
        if (process->living == 1 && !before_exec) {
            send_exit(sampler, process, sampled->wire.id);
        }
    }
    if (sampled->counter >= 0 && !before_exec) {
        close(sampled->counter);
    }
    proc_thread_close(&sampled->files);
    sampled->wire.id = 0;
    if (--process->living == 0) {
        remote_drop(sampler->remote, process->wire.id);
    }
}

void outside_settle(OutsideSampler *sampler, int64_t now, bool is_thorough) {
    size_t kept = 0;
    ARRAY_EACH(each, &sampler->open) {
        SampledThread *sampled = *each;
        if (sampled->wire.id && sampled->exit_time &&
            (is_thorough || now > sampled->exit_time + COUNT_DELAY)) {
            outside_end_thread(sampler, sampled, now, false);
        } else if (sampled->wire.id && !sampled->exit_time &&
                   sampled->wire.time < now - MILLISECOND && outside_announce(sampler, sampled)) {
            if (sampled->clock - sampled->charged > outside_stride(sampler)) {
                charge_gap(sampler, sampled, sampled->clock, now);
            }
            if (is_thorough && sampler->is_polling) {
                charge(sampler, sampled, now, sampled->clock - sampled->charged, false);
            }
            capture_note_alive(sampler->capture, sampled->wire.id, now);
        }
        sampled->is_listed = sampled->wire.id != 0;
        if (sampled->is_listed) {
            sampler->open.items[kept++] = sampled;
        }
    }
    sampler->open.count = kept;
    if (sampler->unplaced_time > NOTABLE_TIME &&
        sampler->unplaced_time > sampler->sampled_time / NOTABLE_SHARE) {
        capture_warn(sampler->capture,
                     "From outside, time in the kernel has a stack only for root, or where "
                     "kernel.perf_event_paranoid is 1 or less.");
    }
}

void outside_forget(OutsideSampler *sampler) {
    Interner processes = sampler->processes;
    Interner threads = sampler->threads;
    sampler->processes = INTERNER_OF(SampledProcess);
    sampler->threads = INTERNER_OF(SampledThread);
    ARRAY_EACH(each, &sampler->open) {
        const WireThread *wire = &(*each)->wire;
        *(SampledProcess *)interner_put(&sampler->processes, &wire->pid, sizeof wire->pid) =
            *(SampledProcess *)interner_put(&processes, &wire->pid, sizeof wire->pid);
        *each = memcpy(interner_put(&sampler->threads, &wire->tid, sizeof wire->tid), *each,
                       sizeof **each);
    }
    interner_free(&processes);
    interner_free(&threads);
}

void outside_stop(OutsideSampler *sampler) {
    thread_stops_finish(&sampler->stops);
    perf_events_close(&sampler->events);
    read_deadline_end(&sampler->read_deadline);
    sampler->is_open = false;
}

void outside_free(OutsideSampler *sampler) {
    ARRAY_EACH(each, &sampler->open) {
        if ((*each)->wire.id) {
            proc_thread_close(&(*each)->files);
        }
        if ((*each)->wire.id && (*each)->counter >= 0) {
            close((*each)->counter);
        }
    }
    ARRAY_FREE(&sampler->open);
    interner_free(&sampler->processes);
    interner_free(&sampler->threads);
    outside_stop(sampler);
}
