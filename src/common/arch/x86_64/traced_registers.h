/* Include arch/traced_registers.h, which describes these names. */
#pragma once

enum { ARCH_CAN_STOP = true };

static inline bool arch_traced_registers(const TracedRegisters *from, Registers *to) {
    enum { USER_CODE_SEGMENT = 0x33 };
    *to = (Registers){{from->rax, from->rdx, from->rcx, from->rbx, from->rsi, from->rdi, from->rbp,
                       from->rsp, from->r8, from->r9, from->r10, from->r11, from->r12, from->r13,
                       from->r14, from->r15, from->rip},
                      (UINT64_C(1) << ARCH_REGISTER_COUNT) - 1};
    return from->cs == USER_CODE_SEGMENT;
}

static inline TracedCall arch_traced_call(const TracedRegisters *from) {
    return (TracedCall){(long)from->orig_rax,
                        (long)from->rax,
                        {from->rdi, from->rsi, from->rdx, from->r10, from->r8, from->r9}};
}

static inline void arch_traced_set_result(TracedRegisters *registers, long result) {
    registers->rax = (uint64_t)result;
}

static inline void arch_traced_next_call(TracedRegisters *to, const TracedCall *call) {
    enum { SYSCALL_SIZE = 2 };
    to->rip -= SYSCALL_SIZE;
    to->orig_rax = UINT64_MAX;
    to->rax = (uint64_t)call->number;
    to->rdi = call->arguments[0];
    to->rsi = call->arguments[1];
    to->rdx = call->arguments[2];
    to->r10 = call->arguments[3];
    to->r8 = call->arguments[4];
    to->r9 = call->arguments[5];
}
