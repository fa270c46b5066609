/* Include arch/perf_registers.h, which describes these names. */
#pragma once

#include <asm/perf_regs.h>

#define ARCH_PERF_REGISTERS ((UINT64_C(2) << PERF_REG_ARM64_PC) - 1)

/* perf numbers x0 to x30 and the stack pointer as DWARF does. */
static inline unsigned arch_perf_register(unsigned number) {
    return number == PERF_REG_ARM64_PC ? ARCH_PC : number;
}
