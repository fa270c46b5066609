/* A whole session: the way from its launch to its profile. */
#pragma once

#include <sys/types.h>

#include "model/profile.h"

typedef enum TimerChoice { TIMER_BEST, TIMER_PERF, TIMER_POSIX, TIMER_PTRACE } TimerChoice;

/* The usual clock is the wall's for a shell, and otherwise the CPU's. */
typedef enum ClockChoice { CLOCK_CHOICE_USUAL, CLOCK_CHOICE_CPU, CLOCK_CHOICE_WALL } ClockChoice;

enum {
    COLLECT_DEFAULT_RATE = 1000,
    COLLECT_STOP_RATE = 200, /* for threads that are stopped for each sample */
    COLLECT_MAX_RATE = 10000,
    COLLECT_DEFAULT_BUFFER = 64 << 20,
    COLLECT_MIN_BUFFER = 64 << 10
};

typedef struct CollectOptions {
    char *const *command;
    pid_t pid;        /* if not zero, the process that is running `command` already */
    int64_t duration; /* for which to sample that one; zero for as long as it runs */
    const SeamAdapter *const *adapters; /* ended by NULL */
    char *const *labels;                /* "key=value"; NULL, or ended by NULL */
    struct Spool *spool;                /* NULL, or what keeps a copy for the case of a kill */
    uint32_t rate;
    ClockChoice clock;
    TimerChoice timer;
    size_t buffer_size; /* the most shared memory to use */
    int terminal;       /* if not zero, the command gets it in place of ours */
    bool is_rate_given; /* and so holds for stops too */
    bool with_calls;
    bool with_allocations;
    bool without_source;
    bool with_debuginfod;
    bool is_silent; /* throws the command's output away */
} CollectOptions;

/*
 * Fills a new profile, which also says how the command ended. Fails only if it never started.
 * Call it while this process has one thread.
 */
bool collect_profile(const CollectOptions *options, Profile *profile, Error *error);

/* The descriptor of a perf event that counts nothing, or -1 with errno set. */
int collect_open_idle_event(void);

/* Zero if this user can have the perf timer, or else the errno that says why not. */
int collect_try_perf(void);

/* The path of the library that is preloaded, which the caller frees; or NULL. */
char *collect_find_recorder(Error *error);

/* Likewise, by the name of its file. */
char *collect_find_library(const char *name, Error *error);
