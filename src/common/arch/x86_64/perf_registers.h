/* Include arch/perf_registers.h, which describes these names. */
#pragma once

#include <asm/perf_regs.h>

/* All but the flags and the segments, which lie between these two runs. */
#define ARCH_PERF_REGISTERS \
    (((UINT64_C(2) << PERF_REG_X86_IP) - 1) | UINT64_C(0xff) << PERF_REG_X86_R8)

static inline unsigned arch_perf_register(unsigned number) {
    enum { DWARF_R8 = 8 };
    static const uint8_t first[] = {
        [PERF_REG_X86_AX] = 0, [PERF_REG_X86_DX] = 1,       [PERF_REG_X86_CX] = 2,
        [PERF_REG_X86_BX] = 3, [PERF_REG_X86_SI] = 4,       [PERF_REG_X86_DI] = 5,
        [PERF_REG_X86_BP] = 6, [PERF_REG_X86_SP] = ARCH_SP, [PERF_REG_X86_IP] = ARCH_PC};
    return number <= PERF_REG_X86_IP ? first[number] : number - PERF_REG_X86_R8 + DWARF_R8;
}
