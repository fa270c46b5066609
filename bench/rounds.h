/* Times loops in many short rounds, some of which even a busy machine leaves alone. */
#pragma once

#include <stdio.h>
#include <time.h>

/* The work in every loop: nothing, in a form that the compiler must keep in its place. */
#define WORK() __asm__ volatile("" ::: "memory")

#define UNPROBED __attribute__((no_instrument_function))

/* Aligned, so that where the linker happens to put a loop does not change its cost. */
#define MEASURED __attribute__((noinline, aligned(64)))

enum { TURNS = 2000 };

typedef void Loop(long turns);

/* Nanoseconds a turn. */
UNPROBED static inline double time_loop(clockid_t clock, Loop *loop, long turns) {
    struct timespec start;
    struct timespec end;
    clock_gettime(clock, &start);
    loop(turns);
    clock_gettime(clock, &end);
    return (1e9 * (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec)) / turns;
}

typedef struct Contender {
    const char *name;
    Loop *loop;
    double best;
} Contender;

/*
 * Prints a "name nanoseconds" line for what each contender costs beyond the first. They take turns,
 * so that all meet the same changes in the machine's speed.
 */
UNPROBED static inline void race(Contender *contenders, size_t count, long rounds) {
    for (long round = 0; round < rounds; round++) {
        for (Contender *each = contenders; each < contenders + count; each++) {
            const double time = time_loop(CLOCK_MONOTONIC, each->loop, TURNS);
            each->best = round == 0 || time < each->best ? time : each->best;
        }
    }
    for (size_t index = 1; index < count; index++) {
        printf("%s %f\n", contenders[index].name, contenders[index].best - contenders[0].best);
    }
}
