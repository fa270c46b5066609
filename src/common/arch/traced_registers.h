/*
 * The registers of a thread that ptrace has stopped. A processor's header defines:
 *   ARCH_CAN_STOP           whether a system call that the stop has cut short can be put right
 *   TracedRegisters         as NT_PRSTATUS has them
 *   arch_traced_registers   copies them, and returns false for a 32-bit thread
 *   arch_traced_call        the system call that the thread is leaving
 *   arch_traced_set_result  changes what that returns
 *   arch_traced_next_call   has it make another by the same instruction
 */
#pragma once

#include <sys/user.h>

#include "arch/arch.h"

typedef struct user_regs_struct TracedRegisters;

typedef struct TracedCall {
    long number; /* negative if it is in none */
    long result;
    uint64_t arguments[6];
} TracedCall;

#if defined(__x86_64__)
#include "arch/x86_64/traced_registers.h"
#elif defined(__aarch64__)
#include "arch/aarch64/traced_registers.h"
#endif
