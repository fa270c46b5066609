/* Without perf events, learns from /proc what the kernel's records would have told. */
#include <unistd.h>

#include "attach/outside_sampler.h"
#include "base/clock.h"
#include "system/running_process.h"

/* With very many threads, polls and surveys come less often, to keep to a part of a processor. */
enum { TIME_PER_POLL = 5, TIME_PER_SURVEY = 20 };

static void tell(OutsideSampler *sampler, PerfRecordKind kind, const SampledThread *sampled,
                 const char *name, int64_t now) {
    const pid_t pid = sampled->wire.pid;
    outside_take_record(sampler,
                        &(PerfRecord){.kind = kind,
                                      .time = now,
                                      .pid = pid,
                                      .tid = kind == RECORD_OF_EXEC ? pid : sampled->wire.tid,
                                      .name = name});
}

/* Returns whether it is running, and can be sampled. */
static bool refresh(OutsideSampler *sampler, SampledThread *sampled, int64_t now) {
    const ThreadFacts facts = proc_thread_read_facts(&sampled->files);
    const pid_t pid = sampled->wire.pid;
    SampledProcess *process = outside_process(sampler, pid);
    if (!facts.is_alive) {
        tell(sampler, RECORD_OF_EXIT, sampled, NULL, now);
    } else if (facts.program && process->program && facts.program != process->program) {
        tell(sampler, RECORD_OF_EXEC, sampled, facts.name, now);
    } else if (facts.program && strcmp(facts.name, sampled->wire.name) != 0) {
        tell(sampler, RECORD_OF_NAME, sampled, facts.name, now);
    }
    if (facts.program) {
        remote_space(sampler->remote, process->wire.id)->has_grown |= facts.size != process->size;
        process->program = facts.program;
        process->size = facts.size;
    }
    return facts.is_running && facts.program && sampled->wire.id;
}

static void tell_of_birth(OutsideSampler *sampler, const SampledThread *parent, pid_t pid,
                          pid_t tid, int64_t now) {
    const SampledThread *known = outside_thread(sampler, tid);
    ProcThread files = proc_thread_of(pid, tid);
    const bool is_new = !known && proc_thread_read_facts(&files).is_alive;
    proc_thread_close(&files);
    if (!is_new || tid == getpid()) {
        return;
    }
    const uint64_t program = outside_process(sampler, parent->wire.pid)->program;
    outside_take_record(sampler, &(PerfRecord){.kind = RECORD_OF_FORK,
                                               .time = now,
                                               .pid = pid,
                                               .tid = tid,
                                               .parent_pid = parent->wire.pid,
                                               .parent_tid = parent->wire.tid});
    outside_process(sampler, pid)->program = program;
}

/* Looks for the new threads and children of each process that has run since the last survey. */
static void survey(OutsideSampler *sampler, int64_t now) {
    for (size_t i = 0; i < sampler->open.count; i++) {
        const SampledThread *sampled = sampler->open.items[i];
        const pid_t pid = sampled->wire.pid;
        SampledProcess *process =
            sampled->wire.id && !sampled->exit_time ? outside_process(sampler, pid) : NULL;
        if (!process || process->is_surveyed) {
            continue;
        }
        process->is_surveyed = true;
        Pids found = process_threads(pid);
        const size_t thread_count = found.count;
        process_add_children(&found, pid);
        for (size_t n = 0; n < found.count; n++) {
            tell_of_birth(sampler, sampled, n < thread_count ? pid : found.items[n], found.items[n],
                          now);
        }
        ARRAY_FREE(&found);
    }
}

static void poll_thread(OutsideSampler *sampler, SampledThread *sampled, int64_t now) {
    const Progress before = sampled->progress;
    const Progress after = proc_thread_read_progress(&sampled->files);
    if (!sampled->was_running && after.turns > 0 && after.turns == before.turns) {
        return;
    }
    outside_note_clock(sampled, &after, now);
    outside_process(sampler, sampled->wire.pid)->is_surveyed = false;
    const bool is_running = refresh(sampler, sampled, now);
    sampled->is_busy = after.cpu_clock - before.cpu_clock > (now - sampler->last_poll) / 2;
    sampled->progress = after;
    sampled->was_running = is_running;
    if (is_running) {
        outside_request_stop(sampler, sampled);
    }
}

void outside_poll(OutsideSampler *sampler, int64_t now) {
    const int64_t start = clock_now(CLOCK_THREAD_CPUTIME_ID);
    /* This comes first, since no thread is to wait for it. */
    if (now >= sampler->next_survey) {
        survey(sampler, now);
        sampler->next_survey = now + TIME_PER_SURVEY * (clock_now(CLOCK_THREAD_CPUTIME_ID) - start);
    }
    const int64_t middle = clock_now(CLOCK_THREAD_CPUTIME_ID);
    for (size_t i = 0; i < sampler->open.count; i++) {
        SampledThread *sampled = sampler->open.items[i];
        if (sampled->wire.id && !sampled->exit_time) {
            poll_thread(sampler, sampled, now);
            thread_stops_serve(&sampler->stops, 0, outside_take_stop, sampler);
        }
    }
    /* At random, so that no program keeps step with it. */
    const int64_t stride = outside_stride(sampler);
    const int64_t pause = stride / 2 + (int64_t)(seam_key_add(0, (uint64_t)now) % (uint64_t)stride);
    const int64_t least = TIME_PER_POLL * (clock_now(CLOCK_THREAD_CPUTIME_ID) - middle);
    sampler->last_poll = now;
    sampler->next_poll = now + (pause > least ? pause : least);
}
