/* Each processor's conventions for a frame that has no unwind entry. All is signal-safe. */
#pragma once

#include "arch/arch.h"

/* A frame pointer further than this from the stack pointer is some other use of the register. */
enum { FRAMES_LARGEST = 1 << 20 };

typedef struct BareFrame {
    uintptr_t pc; /* as in SeamNativeFrame */
    uintptr_t sp;
    uintptr_t fp;
    const Registers *interrupted; /* NULL if it is making a call */
    bool is_in_module;
    bool has_generated_caller; /* it is making a call, and its frame record leads to no module */
} BareFrame;

typedef enum Guess {
    GUESS_NONE,
    GUESS_WHOLE,
    GUESS_LEAST_SP /* the caller's stack pointer may be higher than the one given */
} Guess;

/* `caller` is zeroed. A call comes before any return address that this gives. */
Guess arch_guess_caller(const SeamMemory *memory, const BareFrame *frame, SeamCaller *caller);

/* If the frame is the trampoline that ends a handler, gives the registers that it will restore. */
bool arch_read_signal_frame(const SeamMemory *memory, const BareFrame *frame, Registers *registers);

/* Whether a call instruction ends at `address`. */
bool arch_follows_call(const SeamMemory *memory, uintptr_t address);

/* The room that a function's prologue makes below its frame record, or zero if none is seen. */
size_t arch_least_frame_size(const SeamMemory *memory, uintptr_t function);

/* Ends a frame with the word at `slot`, if that is a return address. */
static inline bool frames_return_from(const SeamMemory *memory, uintptr_t slot,
                                      SeamCaller *caller) {
    uintptr_t word = 0;
    if (slot % sizeof word != 0 || !memory->read(memory, slot, &word, sizeof word)) {
        return false;
    }
    caller->return_address = arch_strip(word);
    caller->sp = slot + sizeof word;
    return arch_follows_call(memory, caller->return_address);
}

/* A frame pointer leads to a frame record: the caller's frame pointer, and the return address. */
static inline bool frames_follow_record(const SeamMemory *memory, const BareFrame *frame,
                                        SeamCaller *caller) {
    const bool is_found = frame->fp - frame->sp <= FRAMES_LARGEST &&
                          frames_return_from(memory, frame->fp + sizeof frame->fp, caller);
    caller->saved_at[ARCH_KEPT_FP] = is_found ? frame->fp : 0;
    return is_found;
}
