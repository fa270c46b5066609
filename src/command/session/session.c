#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "capture/period.h"
#include "session/rate_halving.h"
#include "session/spool.h"
#include "session/state.h"
#include "session/surviving_processes.h"
#include "syscall/perf_timer.h"

#define DRAIN_INTERVAL (10 * MILLISECOND)

static void begin_spool(Session *session) {
    const Spooled spooled = {session->options, &session->capture,
                             session->is_by_wall ? &session->wall_sampler.waits : NULL,
                             session->shared.header, session->is_command_a_script};
    spool_begin(session->options->spool, &spooled, session->period.start,
                session->period.start_time);
}

Session *session_start(const CollectOptions *options, Error *error) {
    Session *session = memory_allocate(1, sizeof *session);
    session->options = options;
    if (!session_begin(session, error)) {
        session_destroy(session);
        return NULL;
    }
    usage_init(&session->usage, options->pid ? options->pid : session->child.pid, session->start,
               options->pid != 0, options->with_allocations);
    begin_spool(session);
    return session;
}

static void drain(Session *session) {
    outside_collect(&session->outside, false);
    shared_memory_drain(&session->shared, capture_add_records, &session->capture);
    unrecorded_follow(&session->unrecorded);
    session->halvings = rate_halving_update(session->shared.header, &session->capture,
                                            &session->wall_sampler.waits);
    if (!session->is_by_wall) {
        session->capture.processes.new_threads.count = 0;
    }
}

/* Takes in all that is older than `now`. */
static void collect(Session *session, int64_t now) {
    drain(session);
    if (session->is_by_wall && !wall_sampler_tick(&session->wall_sampler, now)) {
        const int64_t after_stop = clock_now(CLOCK_MONOTONIC);
        drain(session);
        wall_sampler_tick(&session->wall_sampler, after_stop);
    }
}

static void tick(Session *session, int64_t now) {
    enum { TIME_PER_WORK = 4 }; /* with very many threads, ticks come less often than was asked */
    const int64_t period = perf_timer_period(session->options->rate) << session->halvings;
    const int64_t cpu_before = clock_now(CLOCK_THREAD_CPUTIME_ID);
    wall_sampler_tick(&session->wall_sampler, now);
    const int64_t least = TIME_PER_WORK * (clock_now(CLOCK_THREAD_CPUTIME_ID) - cpu_before);
    session->next_tick = now + MAX(least, period);
}

/* Returns false if the recording is over. */
static bool rest_for(Session *session, int64_t pause) {
    const CollectOptions *options = session->options;
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    if (options->pid) {
        const int64_t left =
            options->duration ? options->duration - (now - session->start) : INT64_MAX;
        outside_wait(&session->outside, now + MIN(left, pause), options->pid);
        return left > 0 && !running_process_is_over(&session->target);
    }
    /* Samples from outside are read as they come, and the child's signals then wait their turn. */
    const SampledThread *first = outside_thread(&session->outside, session->child.pid);
    if ((session->outside.open.count > 0 && !(first && first->exit_time)) ||
        session->outside.stops.pending.count > 0) {
        outside_wait(&session->outside, now + pause, session->child.pid);
        pause = 0;
    }
    session->child.is_traced = thread_stops_have(&session->outside.stops, session->child.pid);
    return !child_wait(&session->child, pause);
}

/* The figures go when the process is reaped, so they are read as it runs. */
static void poll_queue_ratio(Session *session, int64_t now) {
    const pid_t pid = session->options->pid ? session->options->pid : session->child.pid;
    ProcThread files = proc_thread_of(pid, pid);
    const Progress progress = proc_thread_read_progress(&files);
    proc_thread_close(&files);
    if (progress.cpu_clock >= MILLISECOND) {
        session->queue_ratio = progress.delay / (progress.cpu_clock / 1000);
    }
    session->next_queue_poll = now + 50 * MILLISECOND;
}

/* The first samples say which files to read, and for a short program that is most of the wait. */
static int64_t drain_interval(const Session *session, int64_t now) {
    const int64_t early = MILLISECOND + (now - session->start) / 4;
    return MIN(early, DRAIN_INTERVAL);
}

bool session_step(Session *session) {
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    drain(session);
    if (session->is_by_wall && now >= session->next_tick) {
        tick(session, now);
    }
    usage_poll(&session->usage, &session->capture, now);
    if (now >= session->next_queue_poll) {
        poll_queue_ratio(session, now);
    }
    if (now >= session->next_poll) {
        jit_files_poll(&session->jit_files, &session->capture);
        spool_write(session->options->spool);
        session->next_poll = now + DRAIN_INTERVAL;
    }
    const int64_t interval = drain_interval(session, now);
    const int64_t left =
        session->is_by_wall ? session->next_tick - clock_now(CLOCK_MONOTONIC) : interval;
    return rest_for(session, MIN(MAX(left, 0), interval));
}

void session_finish(Session *session, Profile *profile) {
    const int64_t end = clock_now(CLOCK_MONOTONIC);
    thread_stops_finish(&session->outside.stops);
    collect(session, end);
    usage_read_all(&session->usage, &session->capture);
    outside_collect(&session->outside, true);
    outside_stop(&session->outside);
    shared_memory_finish(&session->shared, capture_add_records, &session->capture);
    spool_write(session->options->spool);
    const Losses losses = session_losses(session);
    if (!session->options->pid) {
        session_describe_ending(session, end, profile);
        surviving_processes_warn(&session->capture, session->start);
    }
    session_assemble(session, end, &losses, profile);
    if (session->options->pid) {
        running_process_close(&session->target);
    } else {
        child_release(&session->child);
    }
    usage_free(&session->usage);
    session_destroy(session);
}

Period session_period(Session *session) {
    for (; session->counted_samples < session->capture.samples.all.count;
         session->counted_samples++) {
        const RawSample *sample = &session->capture.samples.all.items[session->counted_samples];
        session->period.samples += sample->id ? 0 : sample->count;
        session->period.cpu_time += sample->id ? 0 : sample->weight;
    }
    return session->period;
}

static _Noreturn void become_snapshot(Session *session, int64_t end, const Losses *losses,
                                      SnapshotSink *sink, void *context) {
    Profile profile;
    signal(SIGTSTP, SIG_DFL); /* the terminal is our parent's to put right */
    symbolizer_disown(&session->capture.files->symbolizer);
    profile_init(&profile);
    profile.recording.is_unfinished = true;
    session_assemble(session, end, losses, &profile);
    _exit(sink(&profile, context) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void begin_period(Session *session, Period period, WireId last_id, const Losses *losses) {
    const Ended ended = {session->period.start, period.start, session->last_earlier_id,
                         .may_sweep = !session->options->with_calls,
                         .follows_sweep = session->follows_sweep};
    WireHeader *header = session->shared.header;
    wall_sampler_forget(&session->wall_sampler);
    session->follows_sweep =
        period_begin_next(&session->capture, &session->wall_sampler.waits, &ended);
    if (session->follows_sweep) {
        header->cache_salt = seam_key_add(header->cache_salt, 2);
    }
    usage_begin_period(&session->usage);
    outside_forget(&session->outside);
    unrecorded_forget(&session->unrecorded);
    remote_compact(session->remote);
    jit_files_forget(&session->jit_files, &session->capture);
    session->period = period;
    session->counted_samples = 0;
    session->last_earlier_id = last_id;
    session->reported = *losses;
    begin_spool(session);
}

pid_t session_snapshot(Session *session, SnapshotKind kind, SnapshotSink *sink, void *context) {
    Symbolizer *symbolizer = &session->capture.files->symbolizer;
    if (!symbolizer_pause(symbolizer)) {
        return 0;
    }
    /* This comes first, so that whatever it finds dead has all its records in the next drain. */
    if (kind == SNAPSHOT_END_OF_PERIOD) {
        period_note_living(&session->capture, session->is_by_wall);
    }
    usage_read_all(&session->usage, &session->capture);
    const WireId last_id = session->shared.header->last_id;
    const int64_t end = clock_now(CLOCK_MONOTONIC);
    const int64_t end_time = clock_now(CLOCK_REALTIME);
    collect(session, end);
    const Losses losses = session_losses(session);
    Bytes trees =
        kind == SNAPSHOT_END_OF_PERIOD ? shared_memory_copy_trees(&session->shared) : (Bytes){0};
    const int64_t tick = arch_ticks();
    const pid_t pid = symbolizer_pause(symbolizer) ? fork() : -1;
    if (pid >= 0 && trees.count > 0) {
        capture_add_open_trees(&session->capture, &trees, tick);
    }
    ARRAY_FREE(&trees);
    if (pid == 0) {
        become_snapshot(session, end, &losses, sink, context);
    }
    if (pid > 0 && kind == SNAPSHOT_END_OF_PERIOD) {
        begin_period(session, (Period){.start = end, .start_time = end_time}, last_id, &losses);
    }
    symbolizer_resume(symbolizer);
    return pid > 0 ? pid : 0;
}

bool session_is_stopping(const Session *session) {
    return session->child.stop_signal != 0;
}

void session_signal(Session *session, int number) {
    if (session->options->pid) {
        session->target.is_left = true;
    } else {
        child_signal_all(&session->child, number);
    }
}
