/* How a session gets its program: by starting it, or by attaching to it. */
#include <errno.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/clock.h"
#include "base/memory.h"
#include "session/saving.h"
#include "session/state.h"
#include "syscall/perf_timer.h"
#include "system/program_file.h"

/* Only once the program has started, or it would inherit these. */
static void adjust_own_process(const CollectOptions *options) {
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        descriptors.rlim_cur = descriptors.rlim_max; /* each module holds one */
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }
    /* Dying of either would lose the profile and the program's status. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    prctl(PR_SET_TIMERSLACK, 1);
    if (!options->with_debuginfod) {
        unsetenv("DEBUGINFOD_URLS");
    }
}

static bool find_files(Session *session, Error *error) {
    const CollectOptions *options = session->options;
    const char *name = options->with_allocations ? SEAM_ALLOC_RECORDER_NAME : SEAM_RECORDER_NAME;
    session->path =
        options->pid ? process_program(options->pid) : program_find("", options->command[0], error);
    session->library = session->path || options->pid ? collect_find_library(name, error) : NULL;
    return session->library != NULL;
}

/* Beside allocations, time is sampled so seldom that the kernel's own tick may do, at less cost. */
static WireTimer choose_timer(const CollectOptions *options) {
    struct timespec jiffy = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &jiffy);
    const bool tick_will_do = options->timer == TIMER_BEST && options->with_allocations &&
                              options->rate * clock_nanoseconds(jiffy) <= SECOND;
    return options->timer == TIMER_POSIX || options->timer == TIMER_PTRACE || tick_will_do
               ? WIRE_TIMER_POSIX
               : WIRE_TIMER_PERF;
}

static bool prepare_timer(Session *session, Error *error) {
    const CollectOptions *options = session->options;
    const WireTimer timer = choose_timer(options);
    /* Whoever opens the machine's first event is kept waiting for milliseconds. Let that be us. */
    session->idle_event = timer == WIRE_TIMER_PERF ? collect_open_idle_event() : -1;
    if (session->idle_event < 0 && options->timer == TIMER_PERF) {
        return FAIL(error, "cannot use the perf timer: %s. `seam doctor` says what to do",
                    strerror(errno));
    }
    return shared_memory_create(&session->shared, timer, perf_timer_period(options->rate),
                                options->buffer_size, error);
}

static void prepare_collector(Session *session) {
    const CollectOptions *options = session->options;
    const int64_t usual_stop = SECOND / COLLECT_STOP_RATE;
    WireHeader *header = session->shared.header;
    capture_init(&session->capture);
    jit_files_init(&session->jit_files);
    session->remote =
        remote_create(&session->capture, header, session->library, session->options->adapters);
    session->outside = (OutsideSampler){
        .capture = &session->capture,
        .header = header,
        .remote = session->remote,
        .stop_period =
            options->is_rate_given || header->period > usual_stop ? header->period : usual_stop,
        .shuns_perf = options->timer == TIMER_POSIX || options->timer == TIMER_PTRACE,
        .read_deadline.may_stop = options->timer != TIMER_PERF};
    session->unrecorded = (UnrecordedPrograms){.outside = &session->outside,
                                               .adapters = session->options->adapters,
                                               .recording = session->shared.path,
                                               .start = clock_now(CLOCK_MONOTONIC)};
    wall_sampler_init(&session->wall_sampler, &session->capture, header, session->remote);
}

static void choose_metrics(Session *session, bool runs_commands) {
    const CollectOptions *options = session->options;
    session->is_by_wall =
        options->clock == CLOCK_CHOICE_USUAL ? runs_commands : options->clock == CLOCK_CHOICE_WALL;
    session->shared.header->wants_calls = options->with_calls;
    session->shared.header->wants_allocations = options->with_allocations;
    if (options->with_allocations) {
        shared_memory_reserve_ahead(&session->shared); /* the first bytes are sampled densely */
    }
    session->shared.header->wants_arguments = !options->without_source;
    session->shared.header->wants_wall = session->is_by_wall;
}

static void start_clocks(Session *session) {
    session->first_tick = arch_ticks();
    session->start = clock_now(CLOCK_MONOTONIC);
    session->period = (Period){.start = session->start, .start_time = clock_now(CLOCK_REALTIME)};
}

static bool launch(Session *session, Error *error) {
    const CollectOptions *options = session->options;
    const bool runs_commands = program_runs_commands(session->path, options->adapters);
    const Obstacle obstacle = program_obstacle(session->path, options->command, options->adapters);
    choose_metrics(session, runs_commands);
    const bool is_outside = unrecorded_await_command(&session->unrecorded, session->path, obstacle);
    start_clocks(session);
    if (!child_start(&session->child,
                     &(Launch){.path = session->path,
                               .command = options->command,
                               .library = obstacle ? NULL : session->library,
                               .recording = session->shared.path,
                               .terminal = options->terminal,
                               .is_silent = options->is_silent},
                     error)) {
        return false;
    }
    adjust_own_process(options);
    if (is_outside) {
        unrecorded_adopt_command(&session->unrecorded, session->path, obstacle, session->child.pid,
                                 session->start);
    }
    session->is_command_a_script = program_is_script(session->path);
    return true;
}

static bool attach(Session *session, Error *error) {
    const CollectOptions *options = session->options;
    adjust_own_process(options);
    if (outside_open(&session->outside, error) &&
        running_process_open(&session->target, options->pid, error)) {
        choose_metrics(session,
                       session->path && program_runs_commands(session->path, options->adapters));
        start_clocks(session);
        if (outside_attach(&session->outside, options->pid, error)) {
            return true;
        }
        running_process_close(&session->target);
    }
    return FAIL(error, "cannot attach to process %d: %s", options->pid, error->message);
}

bool session_begin(Session *session, Error *error) {
    session->shared.fd = session->idle_event = -1;
    if (!find_files(session, error) || !prepare_timer(session, error)) {
        return false;
    }
    prepare_collector(session);
    return session->options->pid ? attach(session, error) : launch(session, error);
}

void session_destroy(Session *session) {
    if (session->remote) {
        unrecorded_free(&session->unrecorded);
        outside_free(&session->outside);
        wall_sampler_free(&session->wall_sampler);
        remote_destroy(session->remote);
        saving_free_capture(&session->capture);
    }
    shared_memory_destroy(&session->shared);
    if (session->idle_event >= 0) {
        close(session->idle_event);
    }
    free(session->path);
    free(session->library);
    free(session);
}
