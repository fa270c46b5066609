/*
 * Prints the mean nanoseconds that a tick of the recorder's perf timer takes from a spinning
 * thread, when the signal's handler only counts it.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "syscall/perf_timer.h"
#include "syscall/syscall.h"

enum {
    RATE = 1000,
    TICKS = 500,
    LONGEST_INTERRUPTION = 200000, /* in a longer gap, another thread has had the processor */
};

static volatile sig_atomic_t tick_count;

static void count_tick(int number) {
    (void)number;
    tick_count++;
}

static bool start_timer(void) {
    const struct perf_event_attr attributes = perf_timer_attributes(perf_timer_period(RATE));
    const int fd = (int)SYSCALL(perf_event_open, (long)&attributes, 0, -1, -1, 0);
    return fd >= 0 && signal(SIGPROF, count_tick) != SIG_ERR && fcntl(fd, F_SETSIG, SIGPROF) == 0 &&
           fcntl(fd, F_SETOWN, sys_pid()) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

/* A reading of the clock counts as earlier than the tick only once the count has confirmed it. */
static int64_t time_next_tick(void) {
    int64_t earlier = now();
    const sig_atomic_t seen = tick_count;
    for (int64_t later = now(); tick_count == seen; later = now()) {
        earlier = later;
    }
    return now() - earlier;
}

int main(void) {
    if (!start_timer()) {
        fputs("bench_empty_handler: this kernel does not allow the perf timer\n", stderr);
        return EXIT_FAILURE;
    }
    int64_t total = 0;
    for (int timed = 0; timed < TICKS;) {
        const int64_t gap = time_next_tick();
        total += gap < LONGEST_INTERRUPTION ? gap : 0;
        timed += gap < LONGEST_INTERRUPTION;
    }
    printf("%f\n", (double)total / TICKS);
    return EXIT_SUCCESS;
}
