#include "record/signal_stack.h"

#include "record/system.h"

enum {
    SAMPLE_ROOM = 20 << 10,           /* for the walkers, and the signal frame of a fault in one */
    SMALLEST_SHARED_STACK = 32 << 10, /* ours stands in for a smaller one of the program's */
};

bool signal_stack_has_room(const ucontext_t *context) {
    return (uintptr_t)context - (uintptr_t)context->uc_stack.ss_sp >= SAMPLE_ROOM;
}

static void choose(SignalStack *stack) {
    SYSCALL(sigaltstack, 0, (long)&stack->programs);
    if ((stack->programs.ss_flags & SS_DISABLE) ||
        stack->programs.ss_size < SMALLEST_SHARED_STACK) {
        SYSCALL(sigaltstack, (long)&stack->ours, 0);
    }
}

void signal_stack_install(SignalStack *stack, void *memory) {
    stack->ours = (stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_SIZE};
    choose(stack);
}

void signal_stack_remove(SignalStack *stack) {
    SYSCALL(sigaltstack, (long)&stack->programs, 0);
}

int signal_stack_change(SignalStack *stack, const stack_t *wanted, stack_t *old) {
    stack_t before = {0};
    /* No tick may land on the program's stack before we have seen its size. */
    const SignalBits mask = system_mask(SIG_BLOCK, ~(SignalBits)0);
    const int result = (int)SYSCALL(sigaltstack, (long)wanted, (long)&before);
    if (before.ss_sp == stack->ours.ss_sp) {
        const int on_stack = before.ss_flags & SS_ONSTACK;
        before = stack->programs;
        before.ss_flags |= before.ss_flags & SS_DISABLE ? 0 : on_stack;
    }
    if (result == 0 && wanted) {
        choose(stack);
    }
    if (result == 0 && old) {
        *old = before;
    }
    system_mask(SIG_SETMASK, mask);
    return result;
}
