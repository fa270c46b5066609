/*
 * Measures scopes, and prints "name value" lines for scopes.py:
 *     bench_scopes cost | memory | threads | peer LIBRARY
 */
#include <dlfcn.h>
#include <pthread.h>
#include <seam/seam.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

#include "rounds.h"

/* With no viewer Tracy keeps every zone in memory, so it gets fewer rounds. */
enum { ROUNDS = 20000, PEER_ROUNDS = 2000, THREAD_ROUNDS = 201, THREAD_TURNS = 200000 };

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define DEFINE_LOOP(name, probe)                    \
    MEASURED static void name(long turns) {         \
        for (long turn = 0; turn < turns; turn++) { \
            probe;                                  \
            WORK();                                 \
        }                                           \
    }

DEFINE_LOOP(bare, (void)0)
DEFINE_LOOP(two_reads, (__rdtsc(), __rdtsc()))
DEFINE_LOOP(timed, SEAM_SCOPE("timed"))
DEFINE_LOOP(counted, SEAM_COUNTED("counted"))

static void require(bool holds, const char *message) {
    if (!holds) {
        fprintf(stderr, "bench_scopes: %s\n", message);
        exit(1);
    }
}

/* A scope that recorded nothing would be cheap too. */
static void require_calls(const char *name, int64_t calls) {
    SeamFigures figures = {.size = sizeof figures};
    require(seam_read(name, &figures) && figures.count == calls, "a count is wrong");
}

static void measure_cost(void) {
    Contender running[] = {
        {"bare", bare, 0}, {"rdtsc", two_reads, 0}, {"timed", timed, 0}, {"counted", counted, 0}};
    race(running, COUNT_OF(running), ROUNDS);
    seam_stop();
    Contender stopped[] = {{"bare", bare, 0}, {"stopped", timed, 0}};
    race(stopped, COUNT_OF(stopped), 10 * ROUNDS);
    require_calls("timed", ROUNDS * TURNS);
    require_calls("counted", ROUNDS * TURNS);
}

static void measure_peer(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    require(library, dlerror());
    Contender contenders[] = {{"bare", bare, 0},
                              {"peer", (Loop *)dlsym(library, "zones"), 0},
                              {"timed", timed, 0},
                              {"counted", counted, 0}};
    race(contenders, COUNT_OF(contenders), PEER_ROUNDS);
}

/* Kilobytes, shared memory included. This file is exact, where statm lags. */
static long resident_size(void) {
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    long size = 0;
    require(file && fscanf(file, "%*[^\n] Rss: %ld", &size) == 1, "cannot read smaps_rollup");
    fclose(file);
    return size;
}

/* A hundredth of the calls are timed: a billion of those would take half a minute. */
static void make_calls(long calls) {
    timed(calls / 100);
    counted(calls - calls / 100);
}

static void measure_memory(void) {
    const long million = 1000000;
    resident_size(); /* pages in its own code */
    make_calls(million);
    const long early = resident_size();
    make_calls(999 * million);
    const long late = resident_size();
    printf("million %ld\nbillion %ld\n", early, late);
    require_calls("counted", 990 * million);
}

typedef struct Rival {
    Loop *loop;
    atomic_bool is_running;
} Rival;

static void *run_rival(void *argument) {
    Rival *rival = argument;
    rival->is_running = true;
    while (rival->is_running) {
        rival->loop(TURNS);
    }
    return NULL;
}

static double time_on_thread(Loop *loop) {
    return time_loop(CLOCK_THREAD_CPUTIME_ID, loop, THREAD_TURNS) -
           time_loop(CLOCK_THREAD_CPUTIME_ID, bare, THREAD_TURNS);
}

static double time_beside_rival(Loop *loop) {
    Rival rival = {.loop = loop};
    pthread_t thread;
    require(pthread_create(&thread, NULL, run_rival, &rival) == 0, "cannot start a thread");
    while (!rival.is_running) {
        _mm_pause();
    }
    const double time = time_on_thread(loop);
    rival.is_running = false;
    pthread_join(thread, NULL);
    return time;
}

static int compare_times(const void *left, const void *right) {
    const double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static double median(double *times, size_t count) {
    qsort(times, count, sizeof *times, compare_times);
    return times[count / 2];
}

/* Medians, because the best round would be one in which the rival was not on a processor. */
static void measure_threads(const char *name, Loop *loop) {
    double alone[THREAD_ROUNDS];
    double together[THREAD_ROUNDS];
    for (int round = 0; round < THREAD_ROUNDS; round++) {
        alone[round] = time_on_thread(loop);
        together[round] = time_beside_rival(loop);
    }
    printf("%s_alone %f\n", name, median(alone, THREAD_ROUNDS));
    printf("%s_together %f\n", name, median(together, THREAD_ROUNDS));
}

int main(int count, char **arguments) {
    const char *mode = count > 1 ? arguments[1] : "";
    const SeamOptions options = {.size = sizeof options, .without_sampling = true};
    require(seam_start(&options), "cannot start");
    if (strcmp(mode, "cost") == 0) {
        measure_cost();
    } else if (strcmp(mode, "memory") == 0) {
        measure_memory();
    } else if (strcmp(mode, "threads") == 0) {
        measure_threads("timed", timed);
        measure_threads("counted", counted);
    } else {
        require(strcmp(mode, "peer") == 0 && count == 3, "no such mode");
        measure_peer(arguments[2]);
    }
    return 0;
}
