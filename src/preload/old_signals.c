/*
 * The signal functions of System V and BSD. libc's own do not go through sigaction and
 * sigprocmask, so they would miss our wrappers of those.
 */
#include <signal.h>

#include "preload/preload.h"
#include "record/system.h"

static sigset_t set_of(SignalBits bits) {
    sigset_t set;
    sigemptyset(&set);
    *signal_bits(&set) = bits;
    return set;
}

/* Returns -1 for a bad number, and otherwise whether the signal was blocked. */
static int change_one(int how, int number) {
    sigset_t set = set_of(0);
    sigset_t old;
    return sigaddset(&set, number) != 0 || sigprocmask(how, &set, &old) != 0
               ? -1
               : sigismember(&old, number);
}

static int change_bsd_mask(int how, int mask) {
    const sigset_t set = set_of((unsigned)mask);
    sigset_t old;
    return sigprocmask(how, &set, &old) != 0 ? -1 : (int)*signal_bits(&old);
}

WRAPPER int sighold(int number) {
    return change_one(SIG_BLOCK, number) < 0 ? -1 : 0;
}

WRAPPER int sigrelse(int number) {
    return change_one(SIG_UNBLOCK, number) < 0 ? -1 : 0;
}

WRAPPER int sigignore(int number) {
    return sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

WRAPPER sighandler_t sigset(int number, sighandler_t handler) {
    const struct sigaction action = {.sa_handler = handler};
    struct sigaction old;
    if (sigaction(number, handler == SIG_HOLD ? NULL : &action, &old) != 0) {
        return SIG_ERR;
    }
    return change_one(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, number) > 0 ? SIG_HOLD
                                                                                 : old.sa_handler;
}

WRAPPER int sigblock(int mask) {
    return change_bsd_mask(SIG_BLOCK, mask);
}

WRAPPER int sigsetmask(int mask) {
    return change_bsd_mask(SIG_SETMASK, mask);
}
