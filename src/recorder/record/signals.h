/*
 * The recorder's signals, and the program's view of its own. Masks need no care: see TICK_SIGNAL.
 * Our handlers stay installed for the tick, its overflow, and the two faults that a guarded read
 * can raise. The program sees the actions that it set, and gets every signal that is not ours, on
 * the stack that it asked for. Everything here is signal-safe.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "arch/signals.h"
#include "syscall/syscall.h"

typedef int SigactionFunction(int number, const struct sigaction *action, struct sigaction *old);

/*
 * Installs our handlers. `on_tick` runs with every signal blocked but the two faults, and must give
 * what is no tick to signals_pass_on. `on_overflow` runs for a tick that could not be queued.
 */
void signals_start(SignalHandler *on_tick, void (*on_overflow)(void));

/* `escape` sees each fault before the program does, and does not return if it is ours. */
void signals_set_fault_escape(void (*escape)(void));

/* In a forked child. A child of vfork shares our memory, so its calls go straight through. */
void signals_after_fork(void);

/* Whether this is the process that signals_start or signals_after_fork last ran in. */
bool signals_own_process(void);

/* Whether the kernel must keep our handler for this signal. */
bool signals_is_shared(int number);

/* sigaction as the program should see it. `can_move` is false to leave the handler on our stack. */
int signals_action(SigactionFunction *real, int number, const struct sigaction *action,
                   struct sigaction *old, bool can_move);

/* The program's handler, given the one that the kernel has for that signal. */
sighandler_t signals_programs_handler(int number, sighandler_t installed);

/*
 * libc installs a handler for TICK_SIGNAL when it first cancels a thread. This puts ours in front.
 */
void signals_reclaim_tick(void);

/* The code that makes the system call by which a tick returns, or zero if the kernel has it. */
uintptr_t signals_return_address(void);

/* Gives a TICK_SIGNAL that no timer of ours sent to the handler that it would have had. */
void signals_pass_on(siginfo_t *info, ucontext_t *context);

/* A reader of this process's memory that cannot crash. `blocked` is the thread's signal mask. */
const SeamMemory *signals_guarded_memory(SignalBits blocked);

static inline SignalBits signals_faults(void) {
    return signal_bit(SIGSEGV) | signal_bit(SIGBUS);
}

/* The same reader, for a caller that does not know its mask. */
static inline const SeamMemory *signals_current_memory(void) {
    return signals_guarded_memory(sys_mask(SIG_BLOCK, 0));
}
