/* The frame that the kernel builds for a signal handler, and how to enter a handler on it. */
#pragma once

#include <signal.h>

#include "arch/arch.h"

typedef void SignalHandler(int number, siginfo_t *info, void *context);

/* The handler to go on to, or NULL to return. Its frame has been copied by `shift` bytes. */
typedef struct SignalTarget {
    SignalHandler *handler;
    intptr_t shift;
} SignalTarget;

/* `frame` is the stack pointer as arch_signal_entry found it. */
typedef SignalTarget SignalDispatcher(int number, siginfo_t *info, void *context, char *frame);

/*
 * A signal handler that asks arch_signal_dispatcher where to go, and jumps there. The handler then
 * finds the registers and the stack as if the kernel had called it.
 */
SignalHandler arch_signal_entry;
extern SignalDispatcher *arch_signal_dispatcher;

/* Whether the kernel built this frame. If not, another handler has called ours as a function. */
static inline bool arch_is_signal_frame(const char *frame, const void *context) {
    return frame + (ARCH_HAS_LINK ? sizeof(siginfo_t) : sizeof(uintptr_t)) == context;
}

/* A signal's frame can be copied by any multiple of this. */
enum { ARCH_SIGNAL_FRAME_ALIGNMENT = 64 };

/* Corrects the pointers by which a copy of a frame leads to its own parts. */
void arch_shift_context(ucontext_t *copy, intptr_t shift);
