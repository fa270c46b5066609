#include "session/dump.h"

#include "base/clock.h"
#include "base/memory.h"
#include "session/state.h"
#include "system/permissions.h"

/* For a thread that is running to come to a processor. */
#define LONGEST_WAIT (200 * MILLISECOND)

/* Each task is charged this, so that its stack's time gives their number. */
#define TASK_TIME (10 * MILLISECOND)

static void set_state(Interner *states, pid_t tid, Dump *dump, const char *state) {
    *(StringId *)interner_put(states, &tid, sizeof tid) = profile_add_string(&dump->profile, state);
}

static void note_wait(Interner *states, pid_t tid, Dump *dump, const Wait *wait) {
    const char *call = syscall_name(wait->syscall);
    OWNED_STRING state = wait->is_stopped ? memory_format("stopped")
                         : call           ? memory_format("waiting in %s", call)
                                          : memory_format("waiting");
    set_state(states, tid, dump, state);
}

/*
 * A thread that a signal has stopped in mid-run has its VM's state in registers, which only ptrace
 * gives. It stays stopped.
 */
static bool ask_for_registers(OutsideSampler *sampler, SampledThread *sampled, const Wait *wait) {
    if (!wait->is_stopped || wait->syscall >= 0 || !sampler->is_polling ||
        !outside_request_stop(sampler, sampled)) {
        return false;
    }
    sampled->unsent = MILLISECOND;
    return true;
}

/* Returns whether it needs another try. */
static bool walk_if_blocked(Session *session, SampledThread *sampled, Interner *states,
                            Dump *dump) {
    /* Seam's own stop of a running thread must not be taken for the thread's state. */
    if (thread_stops_have(&session->outside.stops, sampled->wire.tid)) {
        return true;
    }
    Wait wait = {0};
    const Progress before = proc_thread_read_progress(&sampled->files);
    const ThreadState state = proc_thread_read_state(&sampled->files, &wait);
    if (state == THREAD_GONE) {
        set_state(states, sampled->wire.tid, dump, "ended");
    }
    if (state != THREAD_BLOCKED) {
        return state == THREAD_RUNNING;
    }
    if (ask_for_registers(&session->outside, sampled, &wait)) {
        note_wait(states, sampled->wire.tid, dump, &wait);
        return true;
    }
    RemoteThread thread = outside_remote_thread(&session->outside, sampled);
    thread.sp = wait.sp;
    thread.pc = wait.pc;
    thread.argument = sampled->files.argument;
    if (!remote_walk(session->remote, &thread) ||
        proc_thread_read_progress(&sampled->files).turns != before.turns) {
        return true;
    }
    sampled->unsent = MILLISECOND;
    outside_keep_sample(&session->outside, sampled, clock_now(CLOCK_MONOTONIC), false);
    note_wait(states, sampled->wire.tid, dump, &wait);
    return false;
}

static bool is_living(const SampledThread *sampled) {
    return sampled->wire.id && !sampled->exit_time;
}

/* Those that are running are left to the sampler. */
static void walk_threads(Session *session, Interner *states, Dump *dump) {
    OutsideSampler *sampler = &session->outside;
    ARRAY_EACH(each, &sampler->open) {
        if (is_living(*each)) {
            const RemoteThread thread = outside_remote_thread(sampler, *each);
            remote_recognize(session->remote, &thread);
        }
    }
    const int64_t deadline = clock_now(CLOCK_MONOTONIC) + LONGEST_WAIT;
    for (bool is_any_left = true; is_any_left && clock_now(CLOCK_MONOTONIC) < deadline;) {
        is_any_left = false;
        ARRAY_EACH(each, &sampler->open) {
            is_any_left |= is_living(*each) && (*each)->sample_count == 0 &&
                           walk_if_blocked(session, *each, states, dump);
        }
        if (is_any_left) {
            outside_wait(sampler, clock_now(CLOCK_MONOTONIC) + MILLISECOND, 0);
        }
    }
    /* A thread that has been asked to stop has to be waited for in any case. */
    thread_stops_serve(&sampler->stops, clock_now(CLOCK_MONOTONIC) + SECOND, outside_take_stop,
                       sampler);
    thread_stops_finish(&sampler->stops);
}

static void list_tasks(Session *session) {
    TaskSampler *sampler = &session->wall_sampler.tasks;
    TaskThreads threads = {0};
    ARRAY_EACH(each, &session->outside.open) {
        const RemoteThread thread =
            is_living(*each) ? outside_remote_thread(&session->outside, *each) : (RemoteThread){0};
        if (task_sampler_wants(sampler, thread.process)) {
            ARRAY_PUSH(&threads, (TaskThread){thread, proc_thread_own_id(thread.tid), 0});
        }
    }
    task_sampler_tick(sampler, &threads, session->start);
    task_sampler_tick(sampler, &threads, session->start + TASK_TIME);
    ARRAY_FREE(&threads);
}

/* A thread keeps its first sample. One that has none is still listed. */
static void add_threads(Dump *dump, const Interner *states) {
    Profile *profile = &dump->profile;
    const StringId running = profile_add_string(profile, "running");
    Interner rows = INTERNER_OF(ThreadAtMoment);
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        const pid_t tid = (pid_t)profile->threads.items[id].tid;
        const StringId *state = interner_get(states, &tid, sizeof tid);
        *(ThreadAtMoment *)interner_put(&rows, &tid, sizeof tid) =
            (ThreadAtMoment){id, 0, state ? *state : running};
    }
    ARRAY_EACH(entry, &profile->datasets.items[0].entries) {
        ThreadAtMoment *row =
            interner_get(&rows, &profile->threads.items[entry->thread].tid, sizeof(pid_t));
        if (row && !row->stack && entry->samples > 0) {
            *row = (ThreadAtMoment){entry->thread, entry->stack, row->state};
        }
    }
    INTERNER_EACH(id, &rows)
        ARRAY_PUSH(&dump->threads, *(ThreadAtMoment *)interner_at(&rows, id));
    interner_free(&rows);
}

static void add_tasks(Dump *dump) {
    const Dataset *tasks = profile_dataset(&dump->profile, "task");
    for (size_t i = 0; tasks && i < tasks->entries.count; i++) {
        const Entry *entry = &tasks->entries.items[i];
        if (profile_leaf(&dump->profile, entry->stack)->layer == SEAM_LAYER_WAIT) {
            ARRAY_PUSH(&dump->tasks,
                       (TasksAtMoment){entry->thread, entry->stack, entry->value / TASK_TIME});
        }
    }
}

bool dump_collect(CollectOptions options, Dump *dump, Error *error) {
    options.timer = thread_stops_are_possible() ? TIMER_PTRACE : TIMER_BEST;
    options.rate = COLLECT_DEFAULT_RATE;
    options.is_rate_given = true;
    options.clock = CLOCK_CHOICE_CPU;
    options.buffer_size = COLLECT_MIN_BUFFER;
    *dump = (Dump){0};
    profile_init(&dump->profile);
    if (!permissions_check_trace(options.pid, error)) {
        return FAIL(error, "cannot look into process %d: %s", options.pid, error->message);
    }
    Session *session = session_start(&options, error);
    if (!session) {
        return false;
    }
    session->capture.is_dump = true;
    Interner states = INTERNER_OF(StringId);
    walk_threads(session, &states, dump);
    list_tasks(session);
    outside_stop(&session->outside);
    session_assemble(session, clock_now(CLOCK_MONOTONIC), &(Losses){0}, &dump->profile);
    add_threads(dump, &states);
    add_tasks(dump);
    interner_free(&states);
    running_process_close(&session->target);
    usage_free(&session->usage);
    session_destroy(session);
    return true;
}

void dump_free(Dump *dump) {
    profile_free(&dump->profile);
    ARRAY_FREE(&dump->threads);
    ARRAY_FREE(&dump->tasks);
}
