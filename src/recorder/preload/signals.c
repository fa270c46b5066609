/* Wrappers that show the program its own handlers and alternate stack (see record/signals.h). */
#include <errno.h>

#include "preload/preload.h"
#include "preload/real_functions.h"
#include "record/modules.h"
#include "record/thread.h"
#include "walk/eh_frame.h"

/*
 * A runtime that makes its own system calls has asked the kernel for the alternate stack, and
 * insists on running there. Its handler blocks everything, and no C compiler has described it.
 */
static bool bypasses_libc(const struct sigaction *action) {
    const uintptr_t handler = (uintptr_t)action->sa_handler;
    UnwindModule module;
    FrameEntry entry;
    if (!(action->sa_flags & SA_ONSTACK) || (~*signal_bits(&action->sa_mask) & signals_faults())) {
        return false;
    }
    const SeamMemory *memory = signals_current_memory();
    return modules_find(memory, handler, &module) &&
           !eh_frame_read(memory, eh_frame_search(memory, module.eh_frame_hdr, handler), handler,
                          &entry);
}

WRAPPER int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (!preload_start() || number == TICK_SIGNAL) {
        return next()->sigaction(number, action, old);
    }
    return signals_action(next()->sigaction, number, action, old, action && !bypasses_libc(action));
}

WRAPPER int sigaltstack(const stack_t *stack, stack_t *old) {
    if (!thread_current()) {
        return next()->sigaltstack(stack, old);
    }
    const int result = signal_stack_change(stack, old);
    if (result < 0) {
        errno = -result;
    }
    return result < 0 ? -1 : 0;
}

/*
 * libc allows a jump to a lower address only if the kernel says that this is the alternate stack.
 */
WRAPPER void __longjmp_chk(sigjmp_buf place, int value) {
    if (!signal_stack_is_in_use()) {
        next()->__longjmp_chk(place, value);
    }
    siglongjmp(place, value);
}

/* Inside libc the signal functions do not go through sigaction, so each needs its own wrapper. */
static sighandler_t set_handler(sighandler_t (*real)(int, sighandler_t), int number,
                                sighandler_t handler, unsigned flags) {
    preload_start();
    if (number == TICK_SIGNAL || !signals_is_shared(number) || handler == SIG_ERR) {
        return signals_programs_handler(number, real(number, handler));
    }
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};
    struct sigaction old;
    *signal_bits(&action.sa_mask) = flags & SA_NODEFER ? 0 : signal_bit(number);
    signals_action(next()->sigaction, number, &action, &old, true);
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

WRAPPER int sigignore(int number) {
    return sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

WRAPPER sighandler_t sigset(int number, sighandler_t handler) {
    const struct sigaction action = {.sa_handler = handler};
    struct sigaction old;
    if (sigaction(number, handler == SIG_HOLD ? NULL : &action, &old) != 0) {
        return SIG_ERR;
    }
    const SignalBits bit = signal_bit(number);
    return sys_mask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, bit) & bit ? SIG_HOLD
                                                                              : old.sa_handler;
}
