/* AArch64, by AAPCS64 and AADWARF64. Include arch/arch.h, which describes these names. */
#pragma once

#include <elf.h>
#include <seam/runtime.h>

enum {
    ARCH_ELF_MACHINE = EM_AARCH64,
    ARCH_DATA_RELOCATION = R_AARCH64_ABS64,
    ARCH_REGISTER_COUNT = 33,
    ARCH_SP = 31,
    ARCH_PC = 32,
    ARCH_LINK = 30,
    ARCH_FIRST_ARGUMENT = 0,
    ARCH_KEPT_FP = 10,
    ARCH_CODE_ALIGNMENT = 4,
    ARCH_RED_ZONE = 0,
    ARCH_MIN_SIGNAL_STACK = 5120,
};

/* GCC saves registers at the bottom of a frame, under its locals. */
typedef uint16_t ArchSlot;

static const uint8_t arch_kept_registers[SEAM_KEPT_REGISTERS] = {19, 20, 21, 22, 23, 24,
                                                                 25, 26, 27, 28, 29};

static inline long arch_syscall(long number, const long arguments[6]) {
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = arguments[0];
    register long x1 __asm__("x1") = arguments[1];
    register long x2 __asm__("x2") = arguments[2];
    register long x3 __asm__("x3") = arguments[3];
    register long x4 __asm__("x4") = arguments[4];
    register long x5 __asm__("x5") = arguments[5];
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

/* The counter runs at anything from 1 MHz to 1 GHz, so it is shifted up to between 2 and 4 GHz. */
static inline int64_t arch_ticks(void) {
    enum { LOWEST_FREQUENCY = 1 << 19 }; /* some firmware leaves the register at zero */
    uint64_t count = 0;
    uint64_t frequency = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    __asm__("mrs %0, cntfrq_el0" : "=r"(frequency));
    return (int64_t)(count << __builtin_clz((uint32_t)frequency | LOWEST_FREQUENCY) & INT64_MAX);
}

static inline void arch_begin_handler(void) {
}

/* This is xpaclri, which does nothing on a processor that has no pointer authentication. */
static inline uintptr_t arch_strip(uintptr_t return_address) {
    register uintptr_t link __asm__("x30") = return_address;
    __asm__("hint 7" : "+r"(link));
    return link;
}

/* Zero for any but VG, the words in an SVE vector, by which frames that hold vectors grow. */
uintptr_t arch_fixed_register(uint64_t number);

/* The hint is bti c. A function's own bti accepts a jump through x16. */
#define ARCH_JUMP_THROUGH(slot) \
    "hint 34\nadrp x16, " slot "\nldr x16, [x16, :lo12:" slot "]\nbr x16\n"
