/*
 * The kernel does not say whether a signal was sent to us or to our whole process group. The
 * signal probe is a third, idle member of the group: what it has had, the program has had too.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct SignalProbe {
    pid_t pid; /* not positive if it could not be started; it then sees nothing */
    int socket;
} SignalProbe;

/* It sees the signals that are blocked now. */
SignalProbe signal_probe_start(void);

/* Whether it has had this signal since it was last asked. */
bool signal_probe_saw(const SignalProbe *probe, int number);

/* It continues this process whenever it finds `pid` not stopped. A `pid` of zero ends that. */
void signal_probe_watch(const SignalProbe *probe, pid_t pid);

void signal_probe_stop(SignalProbe *probe);
