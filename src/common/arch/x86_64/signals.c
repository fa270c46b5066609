#include "arch/signals.h"

SignalDispatcher *arch_signal_dispatcher;

void arch_shift_context(ucontext_t *copy, intptr_t shift) {
    copy->uc_mcontext.fpregs = (fpregset_t)((char *)copy->uc_mcontext.fpregs + shift);
}
