#include "arch/arch.h"

/* In routines.S: the end of arch_guarded_read's loads, and where it returns false. */
extern const char arch_guarded_read_failed[] __attribute__((visibility("hidden")));

static const uint8_t slots[ARCH_REGISTER_COUNT] = {
    REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
    REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};

void arch_registers_from_context(Registers *registers, const ucontext_t *context) {
    for (int number = 0; number < ARCH_REGISTER_COUNT; number++) {
        registers->values[number] = (uintptr_t)context->uc_mcontext.gregs[slots[number]];
    }
    registers->known = (UINT64_C(1) << ARCH_REGISTER_COUNT) - 1;
}

void arch_context_from_registers(ucontext_t *context, const Registers *registers) {
    for (int number = 0; number < ARCH_REGISTER_COUNT; number++) {
        context->uc_mcontext.gregs[slots[number]] = (greg_t)registers->values[number];
    }
}

bool arch_recover_read(ucontext_t *context) {
    greg_t *pc = &context->uc_mcontext.gregs[REG_RIP];
    if (*pc < (greg_t)arch_guarded_read || *pc >= (greg_t)arch_guarded_read_failed) {
        return false;
    }
    *pc = (greg_t)arch_guarded_read_failed;
    return true;
}

uintptr_t arch_context_return_address(const ucontext_t *context) {
    return *(const uintptr_t *)context->uc_mcontext.gregs[REG_RSP];
}
