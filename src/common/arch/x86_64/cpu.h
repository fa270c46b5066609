/* x86-64, by the System V psABI. Include arch/arch.h, which describes these names. */
#pragma once

#include <elf.h>
#include <seam/runtime.h>

enum {
    ARCH_ELF_MACHINE = EM_X86_64,
    ARCH_DATA_RELOCATION = R_X86_64_64,
    ARCH_REGISTER_COUNT = 17,
    ARCH_SP = 7,
    ARCH_PC = 16,
    ARCH_LINK = ARCH_REGISTER_COUNT,
    ARCH_FIRST_ARGUMENT = 5,
    ARCH_KEPT_FP = 1,
    ARCH_CODE_ALIGNMENT = 1,
    ARCH_RED_ZONE = 128,
    ARCH_MIN_SIGNAL_STACK = 2048,
};

typedef uint8_t ArchSlot;

static const uint8_t arch_kept_registers[SEAM_KEPT_REGISTERS] = {3, 6, 12, 13, 14, 15};

static inline long arch_syscall(long number, const long arguments[6]) {
    register long fourth __asm__("r10") = arguments[3];
    register long fifth __asm__("r8") = arguments[4];
    register long sixth __asm__("r9") = arguments[5];
    long result = number;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return result;
}

static inline int64_t arch_ticks(void) {
    return (int64_t)__builtin_ia32_rdtsc();
}

/*
 * The kernel leaves the alignment check on, under which compiled code faults. HotSpot turns it on
 * for a moment as it starts. The handler's return puts it back.
 */
static inline void arch_begin_handler(void) {
    enum { ALIGNMENT_CHECK = 1 << 18 };
    const uint64_t flags = __builtin_ia32_readeflags_u64();
    if (flags & ALIGNMENT_CHECK) {
        __builtin_ia32_writeeflags_u64(flags & ~(uint64_t)ALIGNMENT_CHECK);
    }
    __asm__ volatile("" ::: "memory");
}

static inline uintptr_t arch_strip(uintptr_t return_address) {
    return return_address;
}

/* Zero, since there is none. */
static inline uintptr_t arch_fixed_register(uint64_t number) {
    (void)number;
    return 0;
}

#define ARCH_JUMP_THROUGH(slot) "endbr64\njmp *" slot "(%rip)\n"
