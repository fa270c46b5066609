#include "record/recorder.h"

#include <limits.h>
#include <pthread.h>

#include "record/channel.h"
#include "record/modules.h"
#include "record/process.h"
#include "record/runtimes.h"
#include "record/walker_thread.h"

static pthread_key_t exit_key;
static atomic_bool is_alone;
static THREAD_LOCAL WireId fork_stack;

/* Waits for the last round of destructors, so that the program's own are sampled. */
static void end_thread(void *round) {
    if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        pthread_setspecific(exit_key, (void *)((uintptr_t)round + 1));
    } else {
        thread_end();
    }
}

static void begin_thread(Thread *thread, WireOrigin origin) {
    pthread_setspecific(exit_key, (void *)1);
    thread_begin(thread, origin);
}

/*
 * A program may look whether it has other threads when it forks. A shell forks too often to stop.
 */
static void prepare_fork(void) {
    if (!runtimes_have(SEAM_RUNS_COMMANDS)) {
        walker_thread_pause();
    }
    fork_stack = thread_send_stack();
}

/* The child has neither timer, and a copy of everything else. */
static void continue_in_child(void) {
    signals_after_fork();
    walker_thread_after_fork();
    process_begin(fork_stack);

    Thread *thread = thread_current();
    if (thread) {
        thread->routine = 0;
        thread_begin(thread, WIRE_BY_FORK);
    }
}

void recorder_prepare(void) {
    static bool is_prepared;
    if (!is_prepared) {
        process_begin(0);
        modules_start();
        channel_note_first_directory();
        sample_start();
        is_prepared = true;
    }
}

static bool start_sampling(WireOrigin origin) {
    Thread *thread = pthread_key_create(&exit_key, end_thread) == 0 ? thread_create() : NULL;
    if (!thread) {
        return false;
    }
    recorder_prepare();
    signals_start(thread_handle_tick, thread_handle_overflow);
    pthread_atfork(prepare_fork, walker_thread_end_pause, continue_in_child);
    begin_thread(thread, origin);
    return true;
}

bool recorder_start(const char *path) {
    signal_stack_take_over();
    if (!channel_open(path)) {
        return false;
    }
    const bool has_started = start_sampling(WIRE_BY_EXEC);
    if (!has_started) {
        const char *warning =
            "The recorder could get no memory as a process began, so that process "
            "and those that it started have no samples. Check `ulimit -v`.";
        channel_send(WIRE_WARNING, NULL, 0, &warning, 1);
    }
    return has_started;
}

bool recorder_start_alone(int64_t period) {
    channel_header()->period = period;
    channel_header()->timer = WIRE_TIMER_PERF;
    is_alone = start_sampling(WIRE_BY_LIBRARY);
    return is_alone;
}

void recorder_sample_here(void) {
    Thread *thread = is_alone && !thread_current() ? thread_create() : NULL;
    if (thread) {
        begin_thread(thread, WIRE_BY_LIBRARY);
    }
}

void recorder_adopt_thread(Thread *thread) {
    begin_thread(thread, WIRE_BY_THREAD);
}
