/* Makes a period of a session into a profile, and says how the run went. */
#include <sys/wait.h>
#include <unistd.h>

#include "arch/arch.h"
#include "assemble/assemble.h"
#include "base/clock.h"
#include "session/state.h"
#include "syscall/perf_timer.h"

static int64_t not_negative(int64_t value) {
    return MAX(value, 0);
}

static void warn_of_ending(Capture *capture, const char *path, const Child *child) {
    if (interner_count(&capture->processes.threads) == 0 &&
        interner_count(&capture->period.warnings) == 0) {
        capture_warn(capture,
                     "The recorder never started in %s. It needs a program that is dynamically "
                     "linked with glibc, and gets as far as its constructors.",
                     path);
    }
    if (WIFSIGNALED(child->status) && WTERMSIG(child->status) == SIGSYS) {
        capture_warn(capture, "The program died of SIGSYS: its seccomp filter may forbid a system "
                              "call that the recorder makes.");
    }
}

void session_describe_ending(Session *session, int64_t end, Profile *profile) {
    const Child *child = &session->child;
    const struct rusage *usage = &child->usage;
    Recording *recording = &profile->recording;
    warn_of_ending(&session->capture, session->path, child);
    recording->exit_code = WIFEXITED(child->status) ? WEXITSTATUS(child->status) : 0;
    recording->exit_signal = WIFSIGNALED(child->status) ? WTERMSIG(child->status) : 0;
    usage_end_command(&session->usage, usage);
    const WireExit exit = {
        .time = end, .cpu_time = wire_cpu_time(usage), .pid = child->pid, .parent_pid = getpid()};
    capture_send(&session->capture, WIRE_EXIT, &exit, sizeof exit, NULL, 0);
    if (session->period.start != session->start) {
        return; /* the kernel's figures are for the whole run */
    }
    const CpuTimes *times = &session->usage.processes.items[0].last.times;
    recording->cpu_time = times->user + times->system;
    recording->peak_memory = usage->ru_maxrss << 10;
    recording->minor_faults = usage->ru_minflt;
    recording->major_faults = usage->ru_majflt;
    recording->voluntary_switches = usage->ru_nvcsw;
    recording->forced_switches = usage->ru_nivcsw;
}

Losses session_losses(const Session *session) {
    const WireHeader *header = session->shared.header;
    return (Losses){.samples = not_negative((int64_t)header->lost_samples),
                    .time = not_negative(header->lost_time),
                    .recorder_time = not_negative(header->recorder_time),
                    .code = header->lost_code};
}

static void add_strings(Profile *profile, StringIds *ids, char *const *strings) {
    for (; strings && *strings; strings++) {
        ARRAY_PUSH(ids, profile_add_string(profile, *strings));
    }
}

static void describe_period(Session *session, int64_t end, const Losses *losses, Profile *profile) {
    Recording *recording = &profile->recording;
    add_strings(profile, &recording->command, session->options->command);
    add_strings(profile, &recording->labels, session->options->labels);
    recording->start_time = session->period.start_time;
    recording->duration = end - session->period.start;
    recording->requested_rate = session->options->rate;
    recording->attached_pid = (uint32_t)session->options->pid;
    recording->queue_ratio = session->queue_ratio;
    recording->lost_samples = not_negative(losses->samples - session->reported.samples);
    recording->lost_time = not_negative(losses->time - session->reported.time);
    recording->recorder_time =
        not_negative(losses->recorder_time - session->reported.recorder_time);
    if (losses->code > 0) {
        capture_warn(&session->capture,
                     "Shared memory had no room for some changes to generated code, so its names "
                     "may be missing or wrong. Raise --buffer, or make room in /dev/shm.");
    }
}

void session_assemble(Session *session, int64_t end, const Losses *losses, Profile *profile) {
    const CollectOptions *options = session->options;
    const AssembleOptions assembly = {
        .adapters = options->adapters,
        .start = session->period.start,
        .end = profile->recording.is_unfinished ? end : 0,
        .is_command_a_script = session->is_command_a_script,
        .period = perf_timer_period(options->rate),
        .tick_length = (double)(clock_now(CLOCK_MONOTONIC) - session->start) /
                       (double)(arch_ticks() - session->first_tick),
        .with_source = !options->without_source,
        .waits = session->is_by_wall ? &session->wall_sampler.waits : NULL,
        .is_wall_assumed = options->clock == CLOCK_CHOICE_USUAL,
        .usage = &session->usage,
        .is_from_outside = session->outside.sampled_time > 0,
        .is_by_stops = session->outside.is_polling && session->outside.sampled_time > 0};
    jit_files_finish(&session->jit_files, &session->capture,
                     &(TickClock){session->first_tick, session->start, assembly.tick_length});
    describe_period(session, end, losses, profile);
    task_sampler_settle(&session->wall_sampler.tasks);
    allocation_log_read_header(&session->capture.period.allocations, session->shared.header);
    assemble_profile(&session->capture, &assembly, profile);
    if (options->with_calls && !profile->recording.is_unfinished &&
        !profile_dataset(profile, "calls")) {
        ARRAY_PUSH(
            &profile->recording.warnings,
            profile_add_string(
                profile,
                "--calls found nothing to count. C and C++ need -finstrument-functions for it."));
    }
}
