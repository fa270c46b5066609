#include "arch/frames.h"

#include <string.h>

#include "arch/x86_64/emulate.h"

/* Whether the instruction at `pc` is mov rbp, rsp, which has two encodings. */
static bool sets_frame_pointer(const SeamMemory *memory, uintptr_t pc) {
    char code[3];
    return memory->read(memory, pc, code, sizeof code) &&
           (memcmp(code, "\x48\x89\xe5", sizeof code) == 0 ||
            memcmp(code, "\x48\x8b\xec", sizeof code) == 0);
}

/* A call is e8 and four bytes, or ff /2 and up to five. */
bool arch_follows_call(const SeamMemory *memory, uintptr_t address) {
    enum { CALL_RELATIVE = 0xe8, CALL_INDIRECT = 0xff, MODRM_REG = 0x38, REG_IS_CALL = 2 << 3 };
    uint8_t code[7];
    if (!memory->read(memory, address - sizeof code, code, sizeof code)) {
        return false;
    }
    for (size_t at = 0; at + 1 < sizeof code; at++) {
        if (code[at] == CALL_INDIRECT && (code[at + 1] & MODRM_REG) == REG_IS_CALL) {
            return true;
        }
    }
    return code[sizeof code - 5] == CALL_RELATIVE;
}

enum { LONGEST_EPILOGUE = 16 }; /* before its ret: an add to rsp, and a pop of each kept register */

/* Which kept register the instruction that ends at `end` pops, or -1. Moves `end` back over it. */
static int take_pop(const uint8_t **end) {
    enum { POP = 0x58, REX_B = 0x41, EXTENDED = 8, POP_RBP = POP + 5 };
    const uint8_t opcode = (*end)[-1];
    const bool is_extended = (*end)[-2] == REX_B;
    for (int kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        /* Up to r15, DWARF numbers the kept registers as instructions do, but for rbp. */
        const unsigned number = arch_kept_registers[kept];
        const unsigned low = kept == ARCH_KEPT_FP ? POP_RBP : POP + number % EXTENDED;
        if (opcode == low && is_extended == (number >= EXTENDED)) {
            *end -= is_extended ? 2 : 1;
            return kept;
        }
    }
    return -1;
}

/* `end` is at a ret, with LONGEST_EPILOGUE bytes before it. */
static bool run_epilogue(const SeamMemory *memory, const uint8_t *end, uintptr_t sp,
                         SeamCaller *caller) {
    static const uint8_t add_to_rsp[] = {0x48, 0x83, 0xc4};
    size_t slots[SEAM_KEPT_REGISTERS] = {0}; /* in words below the return address */
    size_t pops = 0;
    for (int kept = 0; (kept = take_pop(&end)) >= 0; slots[kept] = ++pops) {
        if (slots[kept]) {
            return false;
        }
    }
    const bool adds = memcmp(end - 1 - sizeof add_to_rsp, add_to_rsp, sizeof add_to_rsp) == 0;
    const uintptr_t at = sp + (adds ? end[-1] : 0) + pops * sizeof sp;
    if (at == sp || !frames_return_from(memory, at, caller)) {
        return false;
    }
    for (int kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        caller->saved_at[kept] = slots[kept] ? at - slots[kept] * sizeof sp : 0;
    }
    return true;
}

/* Takes the frame to be the one that some epilogue after `pc` removes. */
static bool find_epilogue(const SeamMemory *memory, uintptr_t pc, uintptr_t sp,
                          SeamCaller *caller) {
    /* GMP's unrolled loops run for about 3 kB before their epilogue. */
    enum { RET = 0xc3, CHUNK = 256, LONGEST_SEARCH = 4096 };
    uint8_t code[LONGEST_EPILOGUE + CHUNK];
    for (uintptr_t at = pc;
         at < pc + LONGEST_SEARCH && memory->read(memory, at - LONGEST_EPILOGUE, code, sizeof code);
         at += CHUNK) {
        for (size_t i = LONGEST_EPILOGUE; i < sizeof code; i++) {
            if (code[i] == RET && run_epilogue(memory, code + i, sp, caller)) {
                return true;
            }
        }
    }
    return false;
}

/*
 * Generated code may keep a frame pointer, or leave an outer C function's in the register. A
 * module's _init and _fini only align the stack, and its assembly may do anything.
 */
Guess arch_guess_caller(const SeamMemory *memory, const BareFrame *frame, SeamCaller *caller) {
    const uintptr_t padded = frame->sp + sizeof frame->sp;
    /* If the frame pointer is the stack pointer, what is there may only look like an address. */
    const bool is_framed = frame->fp == frame->sp;
    const bool is_found =
        (!frame->is_in_module && !frame->has_generated_caller &&
         emulate_to_return(memory, frame, caller)) ||
        (frame->interrupted && sets_frame_pointer(memory, frame->pc) &&
         frames_return_from(memory, padded, caller)) ||
        (frame->interrupted && !is_framed && frames_return_from(memory, frame->sp, caller)) ||
        (frame->is_in_module && !is_framed && frames_return_from(memory, padded, caller)) ||
        frames_follow_record(memory, frame, caller) ||
        (frame->is_in_module && find_epilogue(memory, frame->pc, frame->sp, caller));
    return is_found ? GUESS_WHOLE : GUESS_NONE;
}

/* libc's trampoline has an unwind entry. */
bool arch_read_signal_frame(const SeamMemory *memory, const BareFrame *frame,
                            Registers *registers) {
    (void)memory;
    (void)frame;
    (void)registers;
    return false;
}

/* Looks for sub rsp, N: 48 83 ec and a byte, or 48 81 ec and four. */
size_t arch_least_frame_size(const SeamMemory *memory, uintptr_t function) {
    uint8_t code[64];
    int32_t size = 0;
    const bool is_read = memory->read(memory, function, code, sizeof code);
    for (const uint8_t *at = code; is_read && size == 0 && at + 7 <= code + sizeof code; at++) {
        if (memcmp(at, "\x48\x83\xec", 3) == 0) {
            size = at[3] <= INT8_MAX ? at[3] : 0;
        } else if (memcmp(at, "\x48\x81\xec", 3) == 0) {
            memcpy(&size, at + 3, sizeof size);
        }
    }
    return size > 0 ? (size_t)size : 0;
}
