#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "arch/arch.h"

/* In routines.S: the end of arch_guarded_read's loads, and where it returns false. */
extern const char arch_guarded_read_failed[] __attribute__((visibility("hidden")));

_Static_assert(offsetof(mcontext_t, pc) - offsetof(mcontext_t, regs) == ARCH_PC * sizeof(uintptr_t),
               "a context has x0 to x30, sp and pc in DWARF's order");

void arch_registers_from_context(Registers *registers, const ucontext_t *context) {
    memcpy(registers->values, (const char *)context + offsetof(ucontext_t, uc_mcontext.regs),
           sizeof registers->values);
    registers->known = (UINT64_C(1) << ARCH_REGISTER_COUNT) - 1;
}

void arch_context_from_registers(ucontext_t *context, const Registers *registers) {
    memcpy((char *)context + offsetof(ucontext_t, uc_mcontext.regs), registers->values,
           sizeof registers->values);
}

bool arch_recover_read(ucontext_t *context) {
    const uintptr_t pc = context->uc_mcontext.pc;
    if (pc < (uintptr_t)arch_guarded_read || pc >= (uintptr_t)arch_guarded_read_failed) {
        return false;
    }
    context->uc_mcontext.pc = (uintptr_t)arch_guarded_read_failed;
    return true;
}

uintptr_t arch_context_return_address(const ucontext_t *context) {
    return context->uc_mcontext.regs[ARCH_LINK];
}

uintptr_t arch_fixed_register(uint64_t number) {
    enum { VG = 46 };
    const long length = number == VG ? arch_syscall(SYS_prctl, (const long[6]){PR_SVE_GET_VL}) : 0;
    return length > 0 ? (length & PR_SVE_VL_LEN_MASK) / sizeof(uint64_t) : 0;
}
