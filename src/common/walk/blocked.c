#include "walk/blocked.h"

#include "arch/frames.h"

enum { FRAME_ALIGNMENT = 16, LONGEST_SEARCH = 16 << 10, MAX_GUESSES = 8 };

static void unwind_with(const Unwinder *unwinder, Registers registers, uintptr_t fp,
                        NativeStack *stack) {
    registers_set(&registers, arch_kept_registers[ARCH_KEPT_FP], fp);
    unwind_stack(unwinder, &registers, stack);
}

/*
 * A walk gets stuck at the first frame that goes by the frame pointer, if none before has saved
 * that. It points just below the frame's return address, which lies above the frame's locals.
 * It also gets stuck at once if the return address is in the link register.
 */
void unwind_blocked(const Unwinder *unwinder, Registers registers, NativeStack *stack) {
    const SeamMemory *memory = unwinder->memory;
    unwind_with(unwinder, registers, 0, stack);
    if (stack->is_whole || unwind_register(memory, stack, stack->count - 1, ARCH_KEPT_FP)) {
        return;
    }
    const SeamNativeFrame *stuck = &stack->frames[stack->count - 1];
    const uintptr_t first =
        (stuck->sp + arch_least_frame_size(memory, stuck->function)) & -(uintptr_t)FRAME_ALIGNMENT;
    uintptr_t return_address = 0;
    uintptr_t fallback = 0;
    int guesses = 0;
    for (uintptr_t fp = first; fp < first + LONGEST_SEARCH && guesses < MAX_GUESSES &&
                               memory->read(memory, fp + sizeof fp, &return_address, sizeof fp);
         fp += FRAME_ALIGNMENT) {
        if (arch_follows_call(memory, arch_strip(return_address))) {
            unwind_with(unwinder, registers, fp, stack);
            if (stack->is_whole) {
                return;
            }
            fallback = guesses++ == 0 ? fp : fallback;
        }
    }
    unwind_with(unwinder, registers, fallback, stack);
}
