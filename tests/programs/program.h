/*
 * What the programs that the tests profile have in common. Each runs the case that argv[1] names.
 */
#pragma once

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

/* Keeps a function's frame and name as they are written. */
#if defined(__clang__)
#define OPAQUE __attribute__((noinline, disable_tail_calls))
#else
#define OPAQUE __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

#define CHECK(condition) check(condition, #condition, __LINE__)

static volatile uint64_t sink;

static inline void check(int holds, const char *text, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: %s fails (%s)\n", line, text, strerror(errno));
        _Exit(99);
    }
}

static inline int64_t time_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline int64_t cpu_now(void) {
    return time_on(CLOCK_THREAD_CPUTIME_ID);
}

/*
 * Spends CPU time in the caller's own code. It goes by the thread's clock, so load cannot skew it.
 * It seldom reads that clock: each reading lets the scheduler switch threads between its ticks, and
 * on a busy machine the thread would then miss many ticks in a row.
 */
__attribute__((always_inline)) static inline void burn(int milliseconds) {
    int64_t left = milliseconds * INT64_C(1000000);
    const int64_t end = cpu_now() + left;
    uint64_t state = 1;
    do {
        const int64_t earliest_end = time_on(CLOCK_MONOTONIC) + left;
        do {
            for (int i = 0; i < 50000; i++) {
                state = (state ^ state >> 29) * 6364136223846793005U + 1;
            }
        } while (time_on(CLOCK_MONOTONIC) < earliest_end);
        left = end - cpu_now();
    } while (left > 0);
    sink = state;
}

static inline void await_success(pid_t child) {
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

typedef struct Case {
    const char *name;
    void (*run)(char **argv);
} Case;

#define CASE(function) \
    { #function, function }
#define RUN_CASE(cases, argv) run_case(cases, sizeof(cases) / sizeof *(cases), argv)

static inline int run_case(const Case *cases, size_t count, char **argv) {
    for (size_t i = 0; i < count && argv[1]; i++) {
        if (strcmp(cases[i].name, argv[1]) == 0) {
            cases[i].run(argv);
            return 0;
        }
    }
    return 98;
}
