/* Wrappers that keep the recorder's signals out of the program's sight (see record/signals.h). */
#include <errno.h>

#include "preload/next.h"
#include "preload/preload.h"
#include "record/thread.h"

WRAPPER int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    preload_start();
    return signals_action(next()->sigaction, number, action, old);
}

static int change_mask(SigmaskFunction *real, int how, const sigset_t *set, sigset_t *old) {
    preload_start();
    const int result = signals_mask(real, how, set, old);
    thread_resume();
    return result;
}

WRAPPER int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    return change_mask(next()->sigprocmask, how, set, old);
}

WRAPPER int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    return change_mask(next()->pthread_sigmask, how, set, old);
}

WRAPPER int sigaltstack(const stack_t *stack, stack_t *old) {
    Thread *thread = thread_current();
    if (!thread) {
        return next()->sigaltstack(stack, old);
    }
    const int result = signal_stack_change(&thread->signal_stack, stack, old);
    if (result < 0) {
        errno = -result;
    }
    return result < 0 ? -1 : 0;
}

/* Inside libc the signal functions do not go through sigaction, so each needs its own wrapper. */
static sighandler_t set_handler(sighandler_t (*real)(int, sighandler_t), int number,
                                sighandler_t handler, unsigned flags) {
    preload_start();
    if (!signals_is_shared(number) || handler == SIG_ERR) {
        return real(number, handler);
    }
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};
    struct sigaction old;
    *signal_bits(&action.sa_mask) = flags & SA_NODEFER ? 0 : signal_bit(number);
    signals_action(next()->sigaction, number, &action, &old);
    return old.sa_handler;
}

WRAPPER sighandler_t signal(int number, sighandler_t handler) {
    return set_handler(next()->signal, number, handler, SA_RESTART);
}

WRAPPER sighandler_t sysv_signal(int number, sighandler_t handler) {
    return set_handler(next()->sysv_signal, number, handler, SA_RESETHAND | SA_NODEFER);
}

/* The names that `signal` has in programs compiled for older or strict standards. */
WRAPPER sighandler_t bsd_signal(int number, sighandler_t handler);

sighandler_t bsd_signal(int number, sighandler_t handler) {
    return signal(number, handler);
}

WRAPPER sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return sysv_signal(number, handler);
}
