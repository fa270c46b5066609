/* Keeps up with the followed processes, by the kernel's records. */
#include "attach/outside_sampler.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "capture/arguments.h"
#include "system/running_process.h"

#define STOP_PATIENCE MILLISECOND

enum { NAMING_INTERVAL = 16 }; /* in samples */

bool outside_open(OutsideSampler *sampler, Error *error) {
    if (sampler->is_open) {
        return true;
    }
    sampler->processes = INTERNER_OF(SampledProcess);
    sampler->threads = INTERNER_OF(SampledThread);
    error_format(&sampler->perf_refusal, "--timer rules perf events out");
    if (sampler->shuns_perf ||
        !perf_events_open(&sampler->events, sampler->header->period, &sampler->perf_refusal)) {
        perf_events_close(&sampler->events);
        sampler->events = (PerfEvents){.period = sampler->stop_period, .sees_kernel = true};
        sampler->is_polling = true;
    }
    sampler->is_open = !sampler->is_polling || thread_stops_are_possible();
    return sampler->is_open ||
           FAIL(error, "ptrace cannot be used here, and %s", sampler->perf_refusal.message);
}

SampledProcess *outside_process(const OutsideSampler *sampler, pid_t pid) {
    SampledProcess *process = interner_get(&sampler->processes, &pid, sizeof pid);
    return process && process->living > 0 ? process : NULL;
}

SampledThread *outside_thread(const OutsideSampler *sampler, pid_t tid) {
    SampledThread *sampled = interner_get(&sampler->threads, &tid, sizeof tid);
    return sampled && sampled->wire.id ? sampled : NULL;
}

static WireId new_id(const OutsideSampler *sampler) {
    return atomic_fetch_add(&sampler->header->last_id, 1) + 1;
}

static void end_threads(OutsideSampler *sampler, pid_t pid, int64_t time,
                        const SampledThread *calling_exec) {
    for (size_t i = 0; outside_process(sampler, pid) && i < sampler->open.count; i++) {
        SampledThread *sampled = sampler->open.items[i];
        if (sampled->wire.id && sampled->wire.pid == pid) {
            outside_end_thread(sampler, sampled, time, sampled == calling_exec);
        }
    }
}

SampledProcess *outside_add_process(OutsideSampler *sampler, WireProcess wire) {
    end_threads(sampler, wire.pid, wire.time, NULL);
    SampledProcess *process = interner_put(&sampler->processes, &wire.pid, sizeof wire.pid);
    wire.id = new_id(sampler);
    *process = (SampledProcess){
        .wire = wire, .lacks_arguments = sampler->header->wants_arguments && !wire.forked_from};
    remote_follow(sampler->remote, wire.id, wire.pid, wire.forked_from)->root =
        sources_add_root(&sampler->capture->files->sources, wire.pid);
    return process;
}

SampledThread *outside_add_thread(OutsideSampler *sampler, WireThread wire) {
    SampledThread *sampled = interner_put(&sampler->threads, &wire.tid, sizeof wire.tid);
    if (sampled->wire.id) {
        outside_end_thread(sampler, sampled, wire.time, false);
    }
    if (!sampled->is_listed) {
        ARRAY_PUSH(&sampler->open, sampled);
    }
    wire.id = new_id(sampler);
    wire.timer = sampler->is_polling ? WIRE_TIMER_PTRACE : WIRE_TIMER_PERF;
    *sampled = (SampledThread){.wire = wire,
                               .files = proc_thread_of(wire.pid, wire.tid),
                               .is_listed = true,
                               .counter = -1,
                               .charged = wire.cpu_clock,
                               .clock = wire.cpu_clock,
                               .look_time = wire.time};
    ((SampledProcess *)interner_put(&sampler->processes, &wire.pid, sizeof wire.pid))->living++;
    outside_announce(sampler, sampled);
    return sampled;
}

/*
 * The kernel reports an exec before /proc has the arguments. By the time that we look, the process
 * may also have become yet another program, which its name then shows.
 */
static void read_arguments(OutsideSampler *sampler, SampledProcess *process) {
    const SampledThread *first = outside_thread(sampler, process->wire.pid);
    Strings words = process_arguments(process->wire.pid);
    char name[WIRE_THREAD_NAME_SIZE];
    proc_thread_name(process->wire.pid, name, sizeof name);
    if (words.count > 0 && first && strcmp(name, first->wire.name) == 0) {
        ARRAY_PUSH(&words, NULL);
        arguments_send(sampler->capture, process->wire.id, words.items);
        process->lacks_arguments = false;
    }
    strings_free(&words);
}

bool outside_announce(OutsideSampler *sampler, SampledThread *sampled) {
    SampledProcess *process = outside_process(sampler, sampled->wire.pid);
    if (!process || process->is_awaited) {
        return false;
    }
    if (!process->is_announced) {
        capture_send(sampler->capture, WIRE_PROCESS, &process->wire, sizeof process->wire, NULL, 0);
        RawProcess *raw = capture_process(sampler->capture, process->wire.id);
        raw->root = remote_space(sampler->remote, process->wire.id)->root;
        raw->own_pid = proc_thread_own_id(process->wire.pid);
    }
    if (!sampled->is_announced) {
        capture_send(sampler->capture, WIRE_THREAD, &sampled->wire, sizeof sampled->wire, NULL, 0);
    }
    if (process->lacks_arguments && sampled->wire.tid == sampled->wire.pid) {
        read_arguments(sampler, process);
    }
    return process->is_announced = sampled->is_announced = true;
}

RemoteThread outside_remote_thread(const OutsideSampler *sampler, const SampledThread *sampled) {
    return (RemoteThread){.process = outside_process(sampler, sampled->wire.pid)->wire.id,
                          .thread = sampled->wire.id,
                          .pid = sampled->wire.pid,
                          .tid = sampled->wire.tid};
}

void outside_warn_of_32_bits(OutsideSampler *sampler, const SampledThread *sampled) {
    capture_warn(sampler->capture,
                 "%s is a 32-bit program, whose stacks Seam cannot read. It has only its time.",
                 sampled->wire.name);
}

void outside_keep_sample(OutsideSampler *sampler, SampledThread *sampled, int64_t time,
                         bool in_kernel) {
    const RemoteThread thread = outside_remote_thread(sampler, sampled);
    remote_keep(
        sampler->remote, 0,
        (WireSample){.in_kernel = in_kernel, .time = time, .weight = sampled->unsent, .count = 1});
    sampled->unsent = 0;
    /* A young thread is asked at each sample, since it may have no name yet and end soon. */
    if (sampled->sample_count++ % NAMING_INTERVAL == 0 || sampled->sample_count < NAMING_INTERVAL) {
        remote_name_thread(sampler->remote, &thread);
    }
}

/* Returns whether a stop will stand for the sample. If the thread has blocked, a later one will. */
static bool defer_to_stop(OutsideSampler *sampler, SampledThread *sampled, int64_t time) {
    return clock_now(CLOCK_MONOTONIC) - time < READ_DEADLINE &&
           (sampled->unsent < sampler->stop_period || !proc_thread_is_running(&sampled->files) ||
            outside_request_stop(sampler, sampled));
}

static void take_sample(OutsideSampler *sampler, SampledThread *sampled, const PerfRecord *record) {
    sampled->charged += sampler->events.period;
    sampled->unsent += sampler->events.period;
    sampled->processors |= UINT64_C(1)
                           << record->processor % (CHAR_BIT * sizeof sampled->processors);
    sampler->sampled_time += sampler->events.period;
    if (sampled->unsent < outside_stride(sampler)) {
        return;
    }
    if (record->is_32_bit) {
        outside_warn_of_32_bits(sampler, sampled);
    }
    const RemoteThread thread = outside_remote_thread(sampler, sampled);
    ReadDeadline *deadline = &sampler->read_deadline;
    const bool reads_late = remote_reads_late(sampler->remote, thread.process);
    if ((remote_needs_stop(sampler->remote, thread.process) ||
         (reads_late && deadline->wants_stops)) &&
        defer_to_stop(sampler, sampled, record->time)) {
        return;
    }
    const bool has_run_on = !reads_late || read_deadline_allows(deadline, sampler->capture,
                                                                record->time, &sampled->files);
    remote_walk_sample(sampler->remote, &thread, &record->copy, has_run_on);
    if (reads_late) {
        read_deadline_note_result(deadline, remote_walk_is_readable(sampler->remote));
    }
    outside_keep_sample(sampler, sampled, record->time, record->in_kernel);
}

/* Only a shell stays at the place of its fork for long enough to be read there. */
static WireId find_fork_stack(OutsideSampler *sampler, SampledThread *parent, int64_t time) {
    if (!outside_announce(sampler, parent)) {
        return 0;
    }
    const RemoteThread thread = outside_remote_thread(sampler, parent);
    if (clock_now(CLOCK_MONOTONIC) - time > READ_DEADLINE ||
        !remote_walk_script(sampler->remote, &thread)) {
        return 0;
    }
    const WireId id = new_id(sampler);
    remote_keep(sampler->remote, id, (WireSample){.time = time});
    return id;
}

static void take_fork(OutsideSampler *sampler, const PerfRecord *record) {
    SampledThread *parent = outside_thread(sampler, record->parent_tid);
    const SampledThread *known =
        outside_thread(sampler, record->tid); /* attaching may have listed it */
    if (!parent || (known && !known->exit_time)) {
        return;
    }
    WireThread thread = {.pid = record->pid,
                         .tid = record->tid,
                         .origin = record->pid == record->tid ? WIRE_BY_FORK : WIRE_BY_THREAD,
                         .time = record->time};
    memcpy(thread.name, parent->wire.name, sizeof thread.name);
    if (thread.origin == WIRE_BY_FORK) {
        const SampledProcess *starter = outside_process(sampler, parent->wire.pid);
        const WireProcess wire = {.forked_from = starter->wire.id,
                                  .fork_stack = find_fork_stack(sampler, parent, record->time),
                                  .pid = record->pid,
                                  .parent_pid = parent->wire.pid,
                                  .time = record->time};
        outside_add_process(sampler, wire);
    }
    outside_add_thread(sampler, thread);
}

/* Whichever thread calls exec, it goes on as the first, and the others end. */
static void take_exec(OutsideSampler *sampler, const PerfRecord *record) {
    const SampledProcess before = *outside_process(sampler, record->pid);
    const SampledThread *old = outside_thread(sampler, record->tid);
    const SampledThread kept = old && !old->exit_time ? *old : (SampledThread){.counter = -1};
    WireThread thread = {.pid = record->pid,
                         .tid = record->tid,
                         .origin = WIRE_BY_EXEC,
                         .time = record->time,
                         .cpu_clock = kept.charged};
    snprintf(thread.name, sizeof thread.name, "%s", record->name);
    end_threads(sampler, record->pid, record->time, kept.wire.id ? old : NULL);
    if (before.is_announced) {
        const WireExec exec = {.time = record->time, .process = before.wire.id, .pid = record->pid};
        OWNED_STRING nowhere =
            memory_format("/dev/null/%s", record->name); /* only its name is known */
        capture_send(sampler->capture, WIRE_EXEC, &exec, sizeof exec,
                     (const char *[]){NULL, nowhere}, 2);
    }
    outside_add_process(sampler, (WireProcess){.pid = record->pid,
                                               .parent_pid = before.wire.parent_pid,
                                               .time = record->time});
    SampledThread *sampled = outside_add_thread(sampler, thread);
    sampled->clock_base =
        kept.wire.id ? kept.clock_base : proc_thread_read_progress(&sampled->files).cpu_clock;
    sampled->counter = kept.counter;
    sampled->counted = kept.counted;
}

static void take_name(OutsideSampler *sampler, SampledThread *sampled, const char *name) {
    const bool was_announced = sampled->is_announced;
    snprintf(sampled->wire.name, sizeof sampled->wire.name, "%s", name);
    sampled->wire.revision++;
    sampled->is_announced = false;
    if (was_announced) {
        outside_announce(sampler, sampled);
    }
}

static void take_loss(OutsideSampler *sampler, int64_t count) {
    capture_warn(sampler->capture,
                 "Seam did not keep up with the samples from outside. Their time is under "
                 "(unsampled). Lower --hz, or raise ulimit -l; --buffer does not help with these.");
    sampler->lost_time += count * sampler->events.period;
    sampler->header->lost_samples += (uint64_t)count;
    sampler->header->lost_time += count * sampler->events.period;
}

void outside_take_record(void *context, const PerfRecord *record) {
    OutsideSampler *sampler = context;
    SampledProcess *process = outside_process(sampler, record->pid);
    SampledThread *sampled = process ? outside_thread(sampler, record->tid) : NULL;
    if (record->kind == RECORD_OF_LOSS) {
        take_loss(sampler, record->amount);
    } else if (record->kind == RECORD_OF_FORK) {
        take_fork(sampler, record);
    } else if (record->kind == RECORD_OF_EXEC && process) {
        take_exec(sampler, record);
    } else if (record->kind == RECORD_OF_MAPPING && process) {
        address_space_add_mapping(remote_space(sampler->remote, process->wire.id),
                                  &record->mapping);
    } else if (record->kind == RECORD_OF_SAMPLE && process) {
        const WireThread unheard = {
            .pid = record->pid, .tid = record->tid, .origin = WIRE_BY_THREAD, .time = record->time};
        sampled = sampled ? sampled
                          : outside_add_thread(sampler, unheard); /* its fork was among the lost */
        if (outside_announce(sampler, sampled)) {
            take_sample(sampler, sampled, record);
        }
    } else if (record->kind == RECORD_OF_NAME && sampled) {
        take_name(sampler, sampled, record->name);
    } else if (record->kind == RECORD_OF_EXIT && sampled) {
        sampled->exit_time = record->time;
    } else if (record->kind == RECORD_OF_COUNT && sampled) {
        sampled->counted += record->amount;
    }
}

bool outside_await_program(OutsideSampler *sampler, Error *error) {
    if (!outside_open(sampler, error)) {
        return false;
    }
    const int cause = perf_events_follow(&sampler->events, 0);
    return cause == 0 || FAIL(error, "perf_event_open: %s", strerror(cause));
}

/* With perf, the first record will be of its exec, which replaces these two. */
bool outside_adopt(OutsideSampler *sampler, pid_t pid, int64_t time, Error *error) {
    if (sampler->is_polling) {
        return outside_join(sampler, pid, time, error);
    }
    const WireProcess wire = {.pid = pid, .parent_pid = getpid(), .time = time};
    outside_add_process(sampler, wire)->is_awaited = true;
    outside_add_thread(sampler, (WireThread){.pid = pid, .tid = pid, .time = time});
    return true;
}

void outside_collect(OutsideSampler *sampler, bool is_thorough) {
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    const bool is_due = is_thorough || now >= sampler->next_look;
    if (!sampler->is_open) {
        return;
    }
    /* Clocks come first, so that all samples of the time that they show are in. */
    if (is_due) {
        perf_events_sweep(&sampler->events);
        outside_read_clocks(sampler, now);
    }
    perf_events_drain(&sampler->events, clock_now(CLOCK_MONOTONIC), outside_take_record, sampler);
    if (is_due) {
        outside_settle(sampler, now, is_thorough);
    }
}

void outside_wait(OutsideSampler *sampler, int64_t deadline, pid_t pid) {
    const SampledThread *first = outside_thread(sampler, pid);
    const bool was_alive = first && !first->exit_time;
    int64_t now = clock_now(CLOCK_MONOTONIC);
    do {
        if (sampler->is_polling && now >= sampler->next_poll) {
            outside_poll(sampler, now);
        }
        const int64_t end =
            sampler->is_polling && sampler->next_poll < deadline ? sampler->next_poll : deadline;
        if (sampler->stops.pending.count > 0) {
            thread_stops_serve(&sampler->stops, now + STOP_PATIENCE, outside_take_stop, sampler);
        } else if (end > now) {
            perf_events_wait(&sampler->events, end - now);
        }
        perf_events_drain(&sampler->events, clock_now(CLOCK_MONOTONIC), outside_take_record,
                          sampler);
        now = clock_now(CLOCK_MONOTONIC);
        /* A thread that stops while we are at other work has to wait for us. */
    } while (now < deadline + (sampler->stops.pending.count > 0 ? STOP_PATIENCE : 0) &&
             !(was_alive && first->exit_time));
}
