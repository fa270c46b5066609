#include "record/signal_stack.h"

#include <errno.h>
#include <string.h>

#include "arch/signals.h"
#include "syscall/syscall.h"

enum {
    SAMPLE_ROOM = 20 << 10,           /* for the walkers, and the signal frame of a fault in one */
    SMALLEST_SHARED_STACK = 32 << 10, /* ours stands in for a smaller one of the program's */
};

/* The kernel's SS_AUTODISARM, which glibc's headers lack. */
#define AUTODISARM (1U << 31)

static bool takes_over;
static THREAD_LOCAL stack_t ours;
static THREAD_LOCAL stack_t programs; /* what the program believes to be installed */

static bool holds(const stack_t *stack, uintptr_t sp) {
    return sp - 1 - (uintptr_t)stack->ss_sp < stack->ss_size;
}

void signal_stack_take_over(void) {
    takes_over = true;
}

bool signal_stack_has_room(const ucontext_t *context) {
    return (uintptr_t)context - (uintptr_t)context->uc_stack.ss_sp >= SAMPLE_ROOM;
}

/* Only the kernel can put an SS_AUTODISARM stack back when a handler returns. */
static bool leaves_to_kernel(const stack_t *stack) {
    return stack->ss_size > 0 && (((unsigned)stack->ss_flags & AUTODISARM) ||
                                  (!takes_over && stack->ss_size >= SMALLEST_SHARED_STACK));
}

/* Notes what the kernel has as the program's, and puts ours in its place. */
static void adopt(void) {
    SYSCALL(sigaltstack, 0, (long)&programs);
    programs.ss_flags &= ~SS_ONSTACK;
    if (!leaves_to_kernel(&programs)) {
        SYSCALL(sigaltstack, (long)&ours, 0);
    }
}

void signal_stack_install(void *memory) {
    ours = (stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_SIZE};
    adopt();
}

static bool is_ours_installed(void) {
    stack_t installed = {0};
    SYSCALL(sigaltstack, 0, (long)&installed);
    return installed.ss_sp == ours.ss_sp;
}

void signal_stack_remove(void) {
    if (is_ours_installed()) {
        SYSCALL(sigaltstack, (long)&programs, 0);
    }
    ours = programs = (stack_t){0};
}

bool signal_stack_is_in_use(void) {
    return holds(&programs, (uintptr_t)__builtin_frame_address(0));
}

/* The kernel's rules for sigaltstack, applied to the stack that it does not know. */
static int change_hidden(const stack_t *wanted, stack_t *before) {
    const bool is_in_use =
        signal_stack_is_in_use() ||
        (programs.ss_size && holds(&ours, (uintptr_t)__builtin_frame_address(0)));
    *before = programs;
    before->ss_flags |= is_in_use ? SS_ONSTACK : 0;
    if (!wanted) {
        return 0;
    }
    const unsigned mode = (unsigned)wanted->ss_flags & ~AUTODISARM;
    if (is_in_use) {
        return -EPERM;
    }
    if (mode == SS_DISABLE) {
        programs = (stack_t){.ss_flags = wanted->ss_flags};
        return 0;
    }
    if (mode != 0 && mode != SS_ONSTACK) {
        return -EINVAL;
    }
    if (wanted->ss_size < ARCH_MIN_SIGNAL_STACK) {
        return -ENOMEM;
    }
    programs = *wanted;
    programs.ss_flags &= ~SS_ONSTACK;
    return leaves_to_kernel(wanted) ? (int)SYSCALL(sigaltstack, (long)wanted, 0) : 0;
}

static int change_installed(const stack_t *wanted, stack_t *before) {
    const int result = (int)SYSCALL(sigaltstack, (long)wanted, (long)before);
    if (result == 0 && wanted) {
        adopt();
    }
    return result;
}

int signal_stack_change(const stack_t *wanted, stack_t *old) {
    stack_t before = {0};
    const SignalBits mask = sys_mask(SIG_BLOCK, ~(SignalBits)0);
    const int result = (is_ours_installed() ? change_hidden : change_installed)(wanted, &before);
    sys_mask(SIG_SETMASK, mask);
    if (result == 0 && old) {
        *old = before;
    }
    return result;
}

intptr_t signal_stack_move_frame(char *frame, ucontext_t *context) {
    Registers interrupted;
    arch_registers_from_context(&interrupted, context);
    const uintptr_t sp = interrupted.values[ARCH_SP];
    if (!arch_is_signal_frame(frame, context) || !holds(&ours, (uintptr_t)frame) ||
        holds(&ours, sp)) {
        return 0;
    }
    const uintptr_t old_top = (uintptr_t)ours.ss_sp + ours.ss_size;
    const size_t size = old_top - (uintptr_t)frame;
    const bool switches = programs.ss_size && !holds(&programs, sp);
    const uintptr_t top =
        (switches ? (uintptr_t)programs.ss_sp + programs.ss_size : sp - ARCH_RED_ZONE) &
        -(uintptr_t)ARCH_SIGNAL_FRAME_ALIGNMENT;
    if (programs.ss_size && !holds(&programs, top - size)) {
        return 0; /* the kernel would have ended the program */
    }
    const intptr_t shift = (intptr_t)(top - old_top);
    memcpy(frame + shift, frame, size);
    arch_shift_context((ucontext_t *)((char *)context + shift), shift);
    return shift;
}
