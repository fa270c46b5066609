/*
 * Ticks run on an alternate stack, because the stack that they interrupt may be a fiber's, or
 * nearly full. Call these on the thread concerned.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

enum { SIGNAL_STACK_SIZE = 256 << 10 }; /* the program's own SA_ONSTACK handlers may use it too */

typedef struct SignalStack {
    stack_t ours;
    stack_t programs; /* what the program believes to be installed */
} SignalStack;

/* `memory` holds SIGNAL_STACK_SIZE bytes, and must last until signal_stack_remove. */
void signal_stack_install(SignalStack *stack, void *memory);
void signal_stack_remove(SignalStack *stack);

/* Whether a tick can take a sample. Not so deep inside one of the program's own handlers. */
bool signal_stack_has_room(const ucontext_t *context);

/* sigaltstack as the program should see it. Returns zero or a negative errno. */
int signal_stack_change(SignalStack *stack, const stack_t *wanted, stack_t *old);
