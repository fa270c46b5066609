/* Runs code under the processor's single-step flag. */
#pragma once

#include "record/signals.h"

typedef void StepCheck(const Registers *registers);

static StepCheck *volatile step_check;
static volatile long step_count;

#if defined(__x86_64__)
static inline void set_stepping(ucontext_t *context, bool is_on) {
    enum { TRAP_FLAG = 0x100 };
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = is_on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}
#endif

static inline void handle_step(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    Registers registers;
    set_stepping(context, step_check != NULL);
    arch_registers_from_context(&registers, context);
    if (step_check) {
        step_check(&registers);
        step_count++;
    }
}

/* Calls `check` before each instruction of `run`, and returns how many there were. */
__attribute__((noinline)) static long step_through(void (*run)(void), StepCheck *check) {
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = handle_step, .sa_flags = SA_SIGINFO},
              NULL);
    step_count = 0;
    step_check = check;
    SYSCALL(tgkill, sys_pid(), SYSCALL(gettid, 0), SIGTRAP);
    run();
    step_check = NULL;
    return step_count;
}
