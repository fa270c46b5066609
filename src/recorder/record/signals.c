#include "record/signals.h"

#include <stdatomic.h>
#include <sys/uio.h>

#include "record/signal_stack.h"
#include "record/timers.h"

/* glibc's second name for sigaction, which neither our wrapper nor a sanitizer's replaces. */
extern SigactionFunction libc_sigaction __asm__("__sigaction");

enum { ACTION_VERSIONS = 4 };

typedef struct Action {
    union {
        sighandler_t plain;
        SignalHandler *handler;
    };
    SignalBits mask;
    unsigned flags;
    bool can_move;
} Action;

/* The program's action for a signal. A change goes to a fresh slot: a handler may be reading. */
typedef struct ProgramAction {
    Action versions[ACTION_VERSIONS];
    atomic_uint current;
    atomic_uint changes;
} ProgramAction;

/* By signal. An entry holds only while the kernel has a handler of ours for that signal. */
static LARGE ProgramAction program_actions[NSIG];
static KernelAction tick_action;
static void (*overflow_handler)(void);
static void (*fault_escape)(void);
static pid_t owner;

static Action get_action(int number) {
    const ProgramAction *action = &program_actions[number];
    return action->versions[action->current];
}

static void keep_action(int number, Action wanted) {
    ProgramAction *action = &program_actions[number];
    const unsigned slot = ++action->changes % ACTION_VERSIONS;
    action->versions[slot] = wanted;
    action->current = slot;
}

static Action action_of(const struct sigaction *action, bool can_move) {
    return (Action){.plain = action->sa_handler,
                    .mask = *signal_bits(&action->sa_mask),
                    .flags = (unsigned)action->sa_flags,
                    .can_move = can_move};
}

static bool has_handler(Action action) {
    return action.plain != SIG_DFL && action.plain != SIG_IGN;
}

/* Our handler takes the program's flags and mask, so that the kernel sets those up for it. */
static struct sigaction in_front_of(Action action) {
    struct sigaction real = {.sa_sigaction = arch_signal_entry,
                             .sa_flags = (int)(action.flags | SA_SIGINFO)};
    *signal_bits(&real.sa_mask) = action.mask;
    return real;
}

static void set_shared_action(int number, Action wanted) {
    keep_action(number, wanted);
    if (number == TICK_SIGNAL) {
        return;
    }
    wanted.flags = has_handler(wanted) ? wanted.flags & ~SA_RESETHAND : SA_ONSTACK | SA_RESTART;
    struct sigaction real = in_front_of(wanted);
    if (wanted.plain == SIG_IGN) {
        real.sa_handler = SIG_IGN; /* which has to outlast an exec */
    }
    libc_sigaction(number, &real, NULL);
}

static bool is_shared(int number) {
    return number == SIGSEGV || number == SIGBUS || number == TICK_SIGNAL ||
           number == OVERFLOW_SIGNAL;
}

/* The program dies as we return, with its own registers and fault address in the core. */
static void take_default_action(const siginfo_t *info) {
    sys_action(info->si_signo, &(KernelAction){0});
    sys_resend(info);
}

static bool takes_fault(int number, const siginfo_t *info, ucontext_t *context) {
    if (!(signal_bit(number) & signals_faults()) || info->si_code <= SI_USER) {
        return false;
    }
    if (arch_recover_read(context)) {
        return true;
    }
    if (fault_escape) {
        fault_escape();
    }
    return false;
}

static SignalTarget dispatch(int number, siginfo_t *info, void *context, char *frame) {
    arch_begin_handler();
    if (takes_fault(number, info, context)) {
        return (SignalTarget){0};
    }
    const Action action = get_action(number);
    if (!has_handler(action)) {
        if (number == OVERFLOW_SIGNAL && info->si_code == SI_KERNEL) {
            overflow_handler();
        } else if (action.plain == SIG_DFL) {
            take_default_action(info);
        }
        return (SignalTarget){0};
    }
    if (is_shared(number) && (action.flags & SA_RESETHAND)) {
        set_shared_action(number, (Action){.plain = SIG_DFL});
    }
    return (SignalTarget){action.handler,
                          action.can_move ? signal_stack_move_frame(frame, context) : 0};
}

void signals_reclaim_tick(void) {
    const KernelAction found = sys_action(TICK_SIGNAL, &tick_action);
    if (found.handler != tick_action.handler) {
        keep_action(
            TICK_SIGNAL,
            (Action){.handler = found.handler, .mask = found.mask, .flags = (unsigned)found.flags});
    }
}

void signals_start(SignalHandler *on_tick, void (*on_overflow)(void)) {
    static const int numbers[] = {SIGSEGV, SIGBUS, OVERFLOW_SIGNAL};
    arch_signal_dispatcher = dispatch;
    overflow_handler = on_overflow;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction inherited = {0};
        libc_sigaction(numbers[i], NULL, &inherited);
        if (inherited.sa_sigaction != arch_signal_entry) {
            set_shared_action(numbers[i], action_of(&inherited, false));
        }
    }
    /* libc refuses this signal, so its way to return from a handler is taken from another's. */
    const unsigned restorer_flag = 0x04000000;
    tick_action = sys_action(SIGSEGV, NULL);
    tick_action.handler = on_tick;
    tick_action.flags = (tick_action.flags & restorer_flag) | SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    tick_action.mask = ~signals_faults();
    signals_reclaim_tick();
    signals_after_fork();
}

void signals_set_fault_escape(void (*escape)(void)) {
    fault_escape = escape;
}

void signals_after_fork(void) {
    owner = sys_pid();
}

bool signals_own_process(void) {
    return owner == sys_pid();
}

bool signals_is_shared(int number) {
    return is_shared(number) && signals_own_process();
}

static void show_action(Action action, struct sigaction *shown) {
    shown->sa_handler = action.plain;
    shown->sa_flags = (int)action.flags;
    *signal_bits(&shown->sa_mask) = action.mask;
}

int signals_action(SigactionFunction *real, int number, const struct sigaction *action,
                   struct sigaction *old, bool can_move) {
    if (number <= 0 || number >= NSIG) {
        return real(number, action, old);
    }
    const Action before = get_action(number);
    /* A program that has read our handler from the kernel may put it back. */
    const Action wanted =
        !action || action->sa_sigaction == arch_signal_entry ? before : action_of(action, can_move);
    if (signals_is_shared(number)) {
        if (action) {
            set_shared_action(number, wanted);
        }
        if (old) {
            *old = (struct sigaction){0};
            show_action(before, old);
        }
        return 0;
    }
    const struct sigaction ours = in_front_of(wanted);
    if (action && has_handler(wanted) && wanted.can_move && (wanted.flags & SA_ONSTACK) &&
        signals_own_process()) {
        keep_action(number, wanted);
        action = &ours;
    }
    const int result = real(number, action, old);
    if (result == 0 && old && old->sa_sigaction == arch_signal_entry) {
        old->sa_handler = before.plain;
        old->sa_flags &= before.flags & SA_SIGINFO ? ~0 : ~SA_SIGINFO;
    }
    return result;
}

sighandler_t signals_programs_handler(int number, sighandler_t installed) {
    return (Action){.plain = installed}.handler == arch_signal_entry ? get_action(number).plain
                                                                     : installed;
}

uintptr_t signals_return_address(void) {
    return (uintptr_t)tick_action.restorer;
}

void signals_pass_on(siginfo_t *info, ucontext_t *context) {
    const Action action = get_action(TICK_SIGNAL);
    if (has_handler(action)) {
        sys_mask(SIG_SETMASK,
                 *signal_bits(&context->uc_sigmask) | action.mask | signal_bit(TICK_SIGNAL));
        action.handler(TICK_SIGNAL, info, context);
    } else if (action.plain == SIG_DFL) {
        take_default_action(info);
    }
}

static bool read_through_kernel(const SeamMemory *memory, uintptr_t address, void *to,
                                size_t size) {
    (void)memory;
    const struct iovec local = {.iov_base = to, .iov_len = size};
    const struct iovec remote = {.iov_base = (void *)address, .iov_len = size};
    return SYSCALL(process_vm_readv, SYSCALL(gettid, 0), (long)&local, 1, (long)&remote, 1, 0) ==
           (long)size;
}

/* A program can replace our handlers behind libc's back, so ask the kernel each time. */
static bool is_guarded(int number) {
    return sys_action(number, NULL).handler == arch_signal_entry;
}

const SeamMemory *signals_guarded_memory(SignalBits blocked) {
    static const SeamMemory quick = {.read = arch_guarded_read};
    static const SeamMemory slow = {.read = read_through_kernel};
    return !(blocked & signals_faults()) && is_guarded(SIGSEGV) && is_guarded(SIGBUS) ? &quick
                                                                                      : &slow;
}
