#include "base/interruption.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/memory.h"

#define IGNORED_TIME (100 * MILLISECOND)

static const int signals[] = {SIGINT, SIGTERM};
static struct sigaction earlier_actions[COUNT_OF(signals)];
static bool is_listening;
static _Atomic int64_t start;
static atomic_bool has_come;

static void note_signal(int number) {
    (void)number;
    if (clock_now(CLOCK_MONOTONIC) - start >= IGNORED_TIME) {
        has_come = true;
    }
}

void interruption_listen(void) {
    sigset_t set;
    sigemptyset(&set);
    start = clock_now(CLOCK_MONOTONIC);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], NULL, &earlier_actions[i]);
        if (earlier_actions[i].sa_handler != SIG_IGN) {
            /* Without SA_RESTART, so that a write to a pipe that nobody reads ends too. */
            sigaction(signals[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
            sigaddset(&set, signals[i]);
        }
    }
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    is_listening = true;
}

void interruption_stop(void) {
    for (size_t i = 0; is_listening && i < COUNT_OF(signals); i++) {
        sigaction(signals[i], &earlier_actions[i], NULL);
    }
    is_listening = false;
}

bool interruption_has_come(void) {
    return has_come;
}
