/*
 * The registers that a perf sample is asked for. A processor's header defines:
 *   ARCH_PERF_REGISTERS   the mask for sample_regs_user, by the numbers of asm/perf_regs.h
 *   arch_perf_register    the DWARF number of one of those
 */
#pragma once

#include "arch/arch.h"

#if defined(__x86_64__)
#include "arch/x86_64/perf_registers.h"
#elif defined(__aarch64__)
#include "arch/aarch64/perf_registers.h"
#endif
