/* All that the recorder and the unwinder know of the processor. Everything is signal-safe. */
#pragma once

#include <seam/runtime.h>
#include <ucontext.h>

/*
 * A processor's header defines:
 *   ARCH_ELF_MACHINE      its e_machine
 *   ARCH_DATA_RELOCATION  the type of relocation that puts an address into a variable
 *   ARCH_REGISTER_COUNT   how many DWARF register numbers unwinding tracks
 *   ARCH_SP, ARCH_PC      the DWARF numbers of the stack pointer and the return address
 *   ARCH_LINK             that of the link register, or ARCH_REGISTER_COUNT if calls push
 *   ARCH_FIRST_ARGUMENT   that of a system call's first argument
 *   ARCH_CODE_ALIGNMENT   what the address of each instruction is a multiple of
 *   ARCH_RED_ZONE         how many bytes below the stack pointer a function may use
 *   ARCH_MIN_SIGNAL_STACK the size of the smallest alternate stack that the kernel accepts
 *   ArchSlot              an integer for how many words below a frame's top a register is saved
 *   arch_kept_registers   the DWARF numbers of the registers that a call preserves
 *   ARCH_KEPT_FP          the frame pointer's index among those
 *   arch_syscall          a system call that returns -errno and leaves errno alone
 *   arch_ticks            a steady clock that all processors share, of a few ticks a nanosecond
 *   arch_begin_handler    what a signal handler must do first, since it inherits some of the state
 *   arch_strip            a return address without its signature
 *   arch_fixed_register   the value of a DWARF register that is the same in every frame
 *   ARCH_JUMP_THROUGH     assembly for a function that goes on to the one in a variable
 */
#if defined(__x86_64__)
#include "arch/x86_64/cpu.h"
#elif defined(__aarch64__)
#include "arch/aarch64/cpu.h"
#endif

enum { ARCH_HAS_LINK = ARCH_LINK < ARCH_REGISTER_COUNT };

/* Registers by DWARF number. Bit N of `known` says that values[N] holds. */
typedef struct Registers {
    uintptr_t values[ARCH_REGISTER_COUNT];
    uint64_t known;
} Registers;

static inline bool registers_know(const Registers *registers, uint64_t number) {
    return number < ARCH_REGISTER_COUNT && (registers->known >> number & 1);
}

static inline bool registers_get(const Registers *registers, uint64_t number, uintptr_t *value) {
    if (!registers_know(registers, number)) {
        return false;
    }
    *value = registers->values[number];
    return true;
}

static inline void registers_set(Registers *registers, unsigned number, uintptr_t value) {
    registers->values[number] = value;
    registers->known |= UINT64_C(1) << number;
}

/* The registers of the code that a signal interrupted. */
void arch_registers_from_context(Registers *registers, const ucontext_t *context);

/* The reverse, for all that are known. */
void arch_context_from_registers(ucontext_t *context, const Registers *registers);

/* The caller's stack pointer, kept registers and pc, as they are when this call returns. */
void arch_registers_here(Registers *registers);

/* A SeamMemory reader for this process. A fault in it must be passed to arch_recover_read. */
bool arch_guarded_read(const SeamMemory *memory, uintptr_t address, void *to, size_t size);

/* If `context` faulted in arch_guarded_read, makes that call return false, and returns true. */
bool arch_recover_read(ucontext_t *context);

/* The return address of the outermost function of a context that makecontext has prepared. */
uintptr_t arch_context_return_address(const ucontext_t *context);
