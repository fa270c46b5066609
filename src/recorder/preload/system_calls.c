/* Wrappers of the system calls that a program makes by number, where they would meet a tick. */
#include "preload/preload.h"
#include "preload/real_functions.h"
#include "record/thread.h"
#include "record/walker_thread.h"

/* The kernel would end a program that has reset the tick's action, so it only seems to change. */
static long change_tick_action(const KernelAction *wanted, KernelAction *old) {
    const struct sigaction action = {.sa_sigaction = wanted ? wanted->handler : NULL,
                                     .sa_flags = wanted ? (int)wanted->flags : 0,
                                     .sa_mask.__val = {wanted ? wanted->mask : 0}};
    struct sigaction before;
    signals_action(next()->sigaction, TICK_SIGNAL, wanted ? &action : NULL, &before, false);
    if (old) {
        *old = (KernelAction){.handler = before.sa_sigaction,
                              .flags = (unsigned)before.sa_flags,
                              .mask = *signal_bits(&before.sa_mask)};
    }
    return 0;
}

/*
 * With syscall user dispatch, the system calls outside one range of code raise SIGSYS while a byte
 * says so. Ours set that byte aside, but a tick's return is libc's, and cannot.
 */
static long set_dispatch(long mode, uintptr_t start, uintptr_t length, volatile char *selector) {
    static THREAD_LOCAL char always; /* for a program that has no byte of its own */
    const bool is_on = mode == PR_SYS_DISPATCH_ON;
    const bool allows_ticks = !is_on || signals_return_address() - start < length;
    if (!allows_ticks) {
        seam_warn("A thread turned on syscall user dispatch for libc's code too, so it cannot "
                  "take ticks, and its time is (unsampled).");
        thread_exclude(true);
    }
    if (is_on && !selector) {
        always = SYSCALL_DISPATCH_FILTER_BLOCK;
        selector = &always;
    }
    const SignalBits mask = thread_block_signals();
    if (is_on) {
        walker_thread_forbid(); /* it would change the selector of a thread that it walks */
    }
    const long result =
        next()->syscall(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, mode, start, length, selector);
    if (result == 0) {
        sys_set_dispatch_selector(is_on ? selector : NULL);
    }
    sys_mask(SIG_SETMASK, mask);
    if (allows_ticks == (result == 0)) {
        thread_exclude(false);
    }
    return result;
}

static bool meets_ticks(long number, long first, long second) {
    return number == SYS_execve || number == SYS_execveat || number == SYS_sigaltstack ||
           (number == SYS_rt_sigprocmask && (int)first != SIG_UNBLOCK && second) ||
           (number == SYS_rt_sigaction && (int)first == TICK_SIGNAL) ||
           (number == SYS_prctl && (int)first == PR_SET_SYSCALL_USER_DISPATCH);
}

static long pass_on(long number, const long *a) {
    return next()->syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static long change_mask(const long *arguments) {
    const long result = pass_on(SYS_rt_sigprocmask, arguments);
    sys_mask(SIG_UNBLOCK, signal_bit(TICK_SIGNAL)); /* as libc's own functions leave it */
    return result;
}

static long try_exec(long number, const long *arguments) {
    thread_settle(true);
    const long result = pass_on(number, arguments);
    thread_resume();
    return result;
}

__attribute__((noinline)) static long intercept(long number, long a, long b, long c, long d,
                                                long e) {
    const long arguments[6] = {a, b, c, d, e};
    switch (number) {
    case SYS_rt_sigaction:
        return change_tick_action((const KernelAction *)b, (KernelAction *)c);
    case SYS_rt_sigprocmask:
        return change_mask(arguments);
    case SYS_sigaltstack:
        return sigaltstack((const stack_t *)a, (stack_t *)b);
    case SYS_prctl:
        return set_dispatch(b, (uintptr_t)c, (uintptr_t)d, (volatile char *)e);
    default:
        return try_exec(number, arguments);
    }
}

/*
 * These take every argument that there can be. Each ends in a jump, and leaves no frame: a child of
 * clone returns on another stack.
 */
WRAPPER long wrap_syscall(long number, long a, long b, long c, long d, long e,
                          long f) __asm__("syscall");
WRAPPER int wrap_prctl(int option, long b, long c, long d, long e) __asm__("prctl");

long wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
    return meets_ticks(number, a, b) && signals_own_process()
               ? intercept(number, a, b, c, d, e)
               : next()->syscall(number, a, b, c, d, e, f);
}

int wrap_prctl(int option, long b, long c, long d, long e) {
    return meets_ticks(SYS_prctl, option, b) && signals_own_process()
               ? (int)intercept(SYS_prctl, option, b, c, d, e)
               : next()->prctl(option, b, c, d, e);
}
