/* Starts a session's program as a shell would, but with the recorder preloaded. */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>

#include "base/error.h"
#include "session/signal_probe.h"

typedef struct Launch {
    const char *path;
    char *const *command;
    const char *library;   /* the recorder, or NULL if the program cannot take it */
    const char *recording; /* the shared memory's file */
    int terminal;          /* if not zero, it replaces each standard stream that is a terminal */
    bool is_silent;        /* its output is thrown away */
} Launch;

typedef struct Child {
    pid_t pid;
    char *library_link;
    SignalProbe probe;
    sigset_t watched;
    int stop_signal; /* it has been stopped by this, and the next child_wait will stop us too */
    bool is_traced;  /* by us, for a sample, so that wait4 would take that stop away */
    /* As they were before child_start. */
    sigset_t mask;
    struct sigaction child_action;
    /* Once it has ended. */
    int status;
    struct rusage usage;
} Child;

/* Until child_release, signals for this process go to the child instead. */
bool child_start(Child *child, const Launch *launch, Error *error);

/*
 * Waits at most `timeout` nanoseconds, or for as long as job control keeps the child stopped.
 * Returns whether the child has ended.
 */
bool child_wait(Child *child, int64_t timeout);

/*
 * For a process that cannot go on: waits for its child to end, unless that needs us to relay its
 * terminal. Any thread may call it, and it allocates nothing.
 */
void child_await_running(void);

/* Sends a signal to the child and its descendants. It must not have ended. */
void child_signal_all(const Child *child, int number);

void child_release(Child *child);
