#include "arch/frames.h"

#include <signal.h>

#include "arch/aarch64/emulate.h"
#include "arch/aarch64/instructions.h"

/* The kernel promises unwinders these two instructions, in place of an unwind entry. */
static bool is_signal_trampoline(const SeamMemory *memory, uintptr_t address) {
    const uint32_t mov_x8_rt_sigreturn = 0xd2801168;
    const uint32_t svc_0 = 0xd4000001;
    return a64_fetch(memory, address) == mov_x8_rt_sigreturn &&
           a64_fetch(memory, address + ARCH_CODE_ALIGNMENT) == svc_0;
}

/* The kernel's rt_sigframe, at the stack pointer, is a siginfo_t and a ucontext_t. */
bool arch_read_signal_frame(const SeamMemory *memory, const BareFrame *frame,
                            Registers *registers) {
    const uintptr_t saved = frame->sp + sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs);
    const bool is_returning =
        frame->interrupted ? is_signal_trampoline(memory, frame->pc) ||
                                 is_signal_trampoline(memory, frame->pc - ARCH_CODE_ALIGNMENT)
                           : is_signal_trampoline(memory, frame->pc + 1);
    registers->known = (UINT64_C(1) << ARCH_REGISTER_COUNT) - 1;
    return is_returning && memory->read(memory, saved, registers->values, sizeof registers->values);
}

/* The kernel's call of a handler counts too. */
bool arch_follows_call(const SeamMemory *memory, uintptr_t address) {
    return a64_is_call(a64_fetch(memory, address - ARCH_CODE_ALIGNMENT)) ||
           is_signal_trampoline(memory, address);
}

/* Generated code that is making a call has a frame record, which is quicker to follow. */
Guess arch_guess_caller(const SeamMemory *memory, const BareFrame *frame, SeamCaller *caller) {
    if ((frame->interrupted || frame->is_in_module) && emulate_to_return(memory, frame, caller)) {
        return GUESS_WHOLE;
    }
    return frames_follow_record(memory, frame, caller) ? GUESS_LEAST_SP : GUESS_NONE;
}

/* Adds up how far above sp the prologue puts x29, and how far it then lowers sp. */
size_t arch_least_frame_size(const SeamMemory *memory, uintptr_t function) {
    enum { LONGEST_PROLOGUE = 16 };
    intptr_t size = -1; /* until x29 is set */
    for (size_t i = 0; i < LONGEST_PROLOGUE; i++) {
        const uint32_t instruction = a64_fetch(memory, function + i * ARCH_CODE_ALIGNMENT);
        if (!a64_is(instruction, A64_ADD_IMMEDIATE) || a64_base(instruction) != A64_SP) {
            continue;
        }
        if (a64_target(instruction) == A64_FP) {
            size = a64_addend(instruction);
        } else if (a64_target(instruction) == A64_SP && size >= 0) {
            size -= a64_addend(instruction);
        }
    }
    return size > 0 ? (size_t)size : 0;
}
