#include "scopes/control.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "api/definitions.h"
#include "record/channel.h"
#include "record/journal.h"
#include "record/recorder.h"
#include "scopes/calls.h"
#include "syscall/perf_timer.h"

enum { DEFAULT_RATE = 1000, MAX_RATE = 10000 };

/* Both clocks at one moment. Two of these give the length of a tick. */
typedef struct Moment {
    int64_t tick;
    int64_t time;
} Moment;

SEAM_API int seam_on_;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest */
static bool is_started; /* by the program, which `seam record` leaves to it */
static bool has_been_started;
static Moment origin;
static RunInfo run;
static int64_t run_start; /* on the forest's clock */

static bool reports_at_exit;
static bool saves_at_exit;
static LARGE char exit_path[PATH_MAX];

/* The best of a few tries, since a thread can be stopped between its two readings. */
static Moment read_moment(void) {
    Moment best = {0};
    for (int64_t i = 0, shortest = INT64_MAX; i < 3; i++) {
        const int64_t before = arch_ticks();
        const int64_t time = sys_clock(CLOCK_MONOTONIC);
        const int64_t span = arch_ticks() - before;
        best = span < shortest ? (Moment){before + span / 2, time} : best;
        shortest = span < shortest ? span : shortest;
    }
    return best;
}

static void begin_run(void) {
    origin = origin.time ? origin : read_moment();
    run.start_time = sys_clock(CLOCK_REALTIME);
    run.start = sys_clock(CLOCK_MONOTONIC);
    run_start = forest_now();
}

static void switch_scopes(bool is_on) {
    forest_switch(is_on);
    __atomic_store_n(&seam_on_, is_on, __ATOMIC_RELAXED);
}

static void forget_samples(void) {
    WireRecord *record = NULL;
    for (size_t position = 0; (record = journal_next(&position));) {
        if (record->type == WIRE_SAMPLE) {
            ((WireSample *)(record + 1))->weight = ((WireSample *)(record + 1))->count = 0;
        } else if (record->type == WIRE_REMAINDER) {
            ((WireRemainder *)(record + 1))->user = ((WireRemainder *)(record + 1))->kernel = 0;
        } else if (record->type == WIRE_MEASURE &&
                   ((WireMeasure *)(record + 1))->kind != SEAM_MEASURE_FACT) {
            ((WireMeasure *)(record + 1))->count = 0;
        }
    }
}

static void clear(void) {
    forest_clear();
    forget_samples();
    begin_run();
}

static void continue_in_child(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    reports_at_exit = false;
    saves_at_exit = false;
    forget_samples();
    begin_run();
}

void control_join_recording(void) {
    calls_are_wanted = seam_wants_calls();
    begin_run();
    switch_scopes(true);
}

/* A relative path must not follow the program into another directory. */
static void remember_exit_path(const char *path) {
    const long length = path[0] == '/' ? 0 : SYSCALL(getcwd, (long)exit_path, sizeof exit_path);
    char *end = exit_path + (length > 0 ? length : 0);
    if (length > 0) {
        end[-1] = '/';
    }
    snprintf(end, sizeof exit_path - (size_t)(end - exit_path), "%s", path);
}

static bool start_sampling(uint32_t rate) {
    if (run.rate == 0) {
        rate = rate == 0 ? DEFAULT_RATE : rate < MAX_RATE ? rate : MAX_RATE;
        run.rate = recorder_start_alone(perf_timer_period(rate)) ? rate : 0;
    }
    recorder_sample_here();
    thread_set_sampling(true);
    return run.rate != 0;
}

bool seam_start(const SeamOptions *options) {
    SeamOptions given;
    COPY_SIZED(&given, options);
    pthread_mutex_lock(&lock);
    if (!has_been_started) {
        pthread_atfork(NULL, NULL, continue_in_child);
    }
    const bool has_memory =
        given.without_sampling || channel_is_shared() || start_sampling(given.rate);
    /* Under `seam record` too, the figures that the program reads count from its first start. */
    if (!has_been_started) {
        clear();
    }
    if (given.save_at_exit) {
        remember_exit_path(given.save_at_exit);
        saves_at_exit = true;
    }
    reports_at_exit = reports_at_exit || given.report_at_exit;

    is_started = has_been_started = true;
    switch_scopes(true);
    pthread_mutex_unlock(&lock);
    return has_memory && calls_make_room();
}

void seam_stop(void) {
    pthread_mutex_lock(&lock);
    switch_scopes(false);
    if (!channel_is_shared()) {
        thread_set_sampling(false);
    }
    is_started = false;
    pthread_mutex_unlock(&lock);
}

void seam_clear(void) {
    if (channel_is_shared()) {
        seam_warn("The program cleared its scopes, so their counts cover less of the run than the "
                  "samples do.");
    }
    pthread_mutex_lock(&lock);
    clear();
    pthread_mutex_unlock(&lock);
}

bool seam_is_on(void) {
    return __atomic_load_n(&is_started, __ATOMIC_RELAXED);
}

/* Not again while the clock stands still, so that one reading of a figure agrees with the next. */
static void measure_tick(void) {
    enum { SHORTEST_SPAN = 200000 }; /* over which a tick's length is good to a thousandth */
    static int64_t measured_at;
    if (measured_at == forest_now()) {
        return;
    }
    origin = origin.time ? origin : read_moment();
    Moment now = read_moment();
    while (now.time - origin.time < SHORTEST_SPAN) {
        now = read_moment();
    }
    run.tick_length = (double)(now.time - origin.time) / (double)(now.tick - origin.tick);
    measured_at = forest_now();
}

RunInfo control_run(void) {
    pthread_mutex_lock(&lock);
    measure_tick();
    RunInfo result = run;
    result.duration =
        run_start ? (int64_t)((double)(forest_now() - run_start) * result.tick_length) : 0;
    pthread_mutex_unlock(&lock);
    return result;
}

/* The ticks of a thousand. Function zero is left out of every report. */
static int64_t time_probes(unsigned flags) {
    enum { ROUNDS = 8, PROBES = 50 };
    int64_t best = INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        const int64_t start = arch_ticks();
        for (int i = 0; i < PROBES; i++) {
            seam_leave(seam_enter_(0, flags, NULL, NULL));
        }
        const int64_t ticks = arch_ticks() - start;
        best = ticks < best ? ticks : best;
    }
    return best * (1000 / PROBES);
}

void control_measure_probes(void) {
    static atomic_flag is_measured;
    if (forest_is_on && !atomic_flag_test_and_set(&is_measured)) {
        forest_set_probe_costs(time_probes(0), time_probes(SEAM_TIMED));
    }
}

void control_hand_over(void) {
    static atomic_flag is_handed_over;
    if (channel_is_shared() && signals_own_process() &&
        !atomic_flag_test_and_set(&is_handed_over)) {
        switch_scopes(false);
        forest_hand_over();
    }
}

/* The lowest priority, so that it comes after the program's own destructors. */
__attribute__((destructor(101))) static void hand_over_at_exit(void) {
    if (reports_at_exit) {
        seam_report(stderr, NULL);
    }
    if (saves_at_exit && !seam_save(exit_path)) {
        fprintf(stderr, "seam: cannot write %s: %s\n", exit_path, strerror(errno));
    }
    control_hand_over();
}
