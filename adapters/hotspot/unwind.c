/*
 * Compiled methods have frames of a fixed size, and use rbp for anything. The interpreter and most
 * stubs keep a frame pointer. A tick can also come while a frame is half built, so each way out is
 * tried against what it finds for a return address.
 */
#include <ucontext.h>

#include "code.h"
#include "kit/byte_stream.h"
#include "recognize.h"
#include "unwind.h"

enum {
    ALIGNMENT = 16, /* of the stack pointer at a call from compiled code */
    LARGEST_FRAME = 1 << 20,
    LARGEST_SPILL = 4096, /* the registers that a stub or a barrier saves, with AVX-512's */
};

typedef struct Frame {
    const SeamWalk *walk;
    const Vm *vm;
    SeamCaller *caller;
    size_t index;
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
} Frame;

/* A direct call, or one through a register or a global variable. */
static bool follows_call(const Frame *frame, uintptr_t address) {
    enum {
        DIRECT = 0xe8,
        INDIRECT = 0xff,
        BY_REGISTER = 0xd0,
        REGISTER_MASK = 7,
        BY_GLOBAL = 0x15
    };
    uint8_t code[6];
    return READ(frame->vm->memory, address - sizeof code, &code) &&
           (code[1] == DIRECT || (code[0] == INDIRECT && code[1] == BY_GLOBAL) ||
            (code[4] == INDIRECT && (code[5] & ~REGISTER_MASK) == BY_REGISTER));
}

/*
 * A virtual thread that resumes leaves its outer frames in the heap. The last on its stack returns
 * to the start of a stub that fetches more, and that first takes the stack pointer from its thread.
 */
static bool note_return_barrier(const Frame *frame, uintptr_t address) {
    enum { LOAD_RSP_FROM_THREAD = 0xa78b49 };
    if (hotspot_get(frame->vm, address, (JvmField){.size = 3}) != LOAD_RSP_FROM_THREAD) {
        return false;
    }
    frame->vm->process->return_barrier = address;
    return true;
}

/* Takes the step if `address` is one that generated code is returned to. */
static bool return_to(const Frame *frame, uintptr_t address, uintptr_t sp, uintptr_t fp_at) {
    JvmBlob blob;
    if (!hotspot_range_has(layout_of(frame->vm)->interpreter, address)) {
        if (!hotspot_blob_find(frame->vm, address - 1, &blob)) {
            return false;
        }
        address =
            blob.is_method ? hotspot_blob_return_address(frame->vm, &blob, address, sp) : address;
        if (!follows_call(frame, address) && !note_return_barrier(frame, address)) {
            return false;
        }
    }
    *frame->caller = (SeamCaller){.sp = sp, .return_address = address, .saved_at[JVM_RBP] = fp_at};
    return true;
}

/* For a frame that ends in its return address, under which it may have saved rbp. */
static bool leave_sized(const Frame *frame, size_t size, bool has_saved_fp) {
    const uintptr_t sp = frame->sp + size;
    return return_to(frame, hotspot_word(frame->vm, sp, -1), sp,
                     has_saved_fp ? sp - 2 * JVM_WORD : 0);
}

static bool leave_by_frame_pointer(const Frame *frame, size_t largest) {
    return frame->fp - frame->sp <= largest &&
           leave_sized(frame, frame->fp - frame->sp + 2 * JVM_WORD, true);
}

/* Whether the step just taken has led to a frame that has a caller of its own. */
static bool has_sound_caller(const Frame *frame) {
    const SeamCaller *found = frame->caller;
    const uintptr_t fp = hotspot_word(frame->vm, found->saved_at[JVM_RBP], 0);
    SeamCaller ignored;
    const Frame next = {.vm = frame->vm, .caller = &ignored, .sp = found->sp, .fp = fp};
    JvmBlob blob;
    if (hotspot_range_has(layout_of(frame->vm)->interpreter, found->return_address)) {
        return leave_by_frame_pointer(&next, LARGEST_FRAME);
    }
    return hotspot_blob_find(frame->vm, found->return_address - 1, &blob) && blob.frame_size &&
           leave_sized(&next, blob.frame_size, true);
}

/* For code that has pushed more than its frame. The words that it skipped may be stale. */
static bool leave_by_search(const Frame *frame, size_t smallest) {
    for (size_t size = smallest + JVM_WORD; size <= smallest + LARGEST_SPILL; size += JVM_WORD) {
        if (leave_sized(frame, size, true) && has_sound_caller(frame)) {
            return true;
        }
    }
    return false;
}

/* Zero if the thread was not interrupted here. */
static uintptr_t rax_of(const Frame *frame) {
    const ucontext_t *context = frame->walk->interrupted;
    return context ? context->uc_mcontext.gregs[REG_RAX] : 0;
}

/* Whether the next instruction puts rax on top of the stack, where the word is stale until then. */
static bool is_about_to_store_rax(const Frame *frame) {
    enum { PUSH_RAX = 0x50, STORE_RAX = 0x24048948 };
    const uint32_t code = hotspot_get(frame->vm, frame->pc, (JvmField){.size = 4});
    return (uint8_t)code == PUSH_RAX || code == STORE_RAX;
}

/*
 * Between a call and the interpreted frame that it makes, r13 has the caller's stack pointer. The
 * return address is on top, or in rax while arguments and locals are laid out under it.
 */
static bool leave_unbuilt(const Frame *frame) {
    const uintptr_t sp = seam_walk_register(frame->walk, frame->index, JVM_R13);
    if (frame->index > 0 || sp - frame->sp > LARGEST_FRAME) {
        return false;
    }
    if (frame->fp - frame->sp < sp - frame->sp) {
        return return_to(frame, hotspot_word(frame->vm, frame->fp, 1), sp, frame->fp);
    }
    const uintptr_t rax = rax_of(frame);
    return (is_about_to_store_rax(frame) && return_to(frame, rax, sp, 0)) ||
           return_to(frame, hotspot_word(frame->vm, frame->sp, 0), sp, 0) ||
           return_to(frame, rax, sp, 0) ||
           return_to(frame, hotspot_word(frame->vm, frame->sp, 1), sp, 0);
}

/* A returning method has its caller's stack pointer in rbx, and pops its return address to r13. */
static bool leave_dismantled(const Frame *frame) {
    const uintptr_t sp = seam_walk_register(frame->walk, frame->index, JVM_RBX);
    if (frame->index > 0 || sp - frame->sp > LARGEST_FRAME ||
        frame->fp - frame->sp < sp - frame->sp) {
        return false;
    }
    return return_to(frame, seam_walk_register(frame->walk, frame->index, JVM_R13), sp, 0) ||
           return_to(frame, hotspot_word(frame->vm, frame->sp, 0), sp, 0);
}

static bool leave_interpreter(const Frame *frame) {
    if (leave_unbuilt(frame) || leave_dismantled(frame)) {
        return true;
    }
    if (frame->fp - frame->sp > LARGEST_FRAME) {
        return leave_sized(frame, JVM_WORD, false);
    }
    /* The callee's locals extend its caller's frame, so it keeps where that ended before. */
    const uintptr_t sp = hotspot_word(frame->vm, frame->fp, JVM_SLOT_SENDER_SP);
    return sp - frame->fp <= LARGEST_FRAME &&
           return_to(frame, hotspot_word(frame->vm, frame->fp, 1), sp, frame->fp);
}

/* Whether the next instruction is one that follows `push rbp`, or is `pop rbp`. */
static bool has_only_pushed_fp(const Frame *frame) {
    enum {
        POP_RBP = 0x5d,
        SHRINK_RSP = 0xec8348,
        SHRINK_RSP_FAR = 0xec8148,
        COPY_RSP = 0xec8b48,
        COPY_RSP_REVERSED = 0xe58948
    };
    const uint32_t code = hotspot_get(frame->vm, frame->pc, (JvmField){.size = 3});
    return (uint8_t)code == POP_RBP || code == SHRINK_RSP || code == SHRINK_RSP_FAR ||
           code == COPY_RSP || code == COPY_RSP_REVERSED;
}

/* Whether the next instruction stores rbp in a frame that has just been made room for. */
static bool is_about_to_save_fp(const Frame *frame, const JvmBlob *blob) {
    enum { STORE_RBP = 0x246c8948, STORE_RBP_FAR = 0x24ac8948 };
    const uint32_t code = hotspot_get(frame->vm, frame->pc, (JvmField){.size = 4});
    return (code == STORE_RBP || code == STORE_RBP_FAR) &&
           (int64_t)(frame->pc - blob->code.start) <
               hotspot_get_signed(frame->vm, blob->address,
                                  layout_of(frame->vm)->blob.frame_complete);
}

static bool leave_fixed_frame(const Frame *frame, const JvmBlob *blob) {
    if (frame->index > 0) {
        return leave_sized(frame, blob->frame_size, true);
    }
    if (frame->sp % ALIGNMENT != 0) {
        /* A method calls interpreted ones through stubs at its own end. */
        const bool is_calling =
            blob->is_method &&
            frame->pc >=
                hotspot_blob_address(frame->vm, blob->address, layout_of(frame->vm)->nmethod.stubs);
        return leave_sized(frame, JVM_WORD + (is_calling ? blob->frame_size : 0), is_calling);
    }
    return (has_only_pushed_fp(frame) && leave_sized(frame, 2 * JVM_WORD, true)) ||
           leave_sized(frame, blob->frame_size, !is_about_to_save_fp(frame, blob));
}

/* The stub through which C++ calls Java saves every kept register. */
static bool leave_call_stub(const Frame *frame) {
    enum { RBX_SLOT = 7, R12_SLOT = 8 }; /* in words under rbp, and r13 to r15 follow */
    SeamCaller *caller = frame->caller;
    *caller = (SeamCaller){.sp = frame->fp + 2 * JVM_WORD,
                           .return_address = hotspot_word(frame->vm, frame->fp, 1)};
    caller->saved_at[JVM_RBP] = frame->fp;
    caller->saved_at[JVM_RBX] = frame->fp - RBX_SLOT * JVM_WORD;
    for (unsigned kept = JVM_R12; kept <= JVM_R15; kept++) {
        caller->saved_at[kept] = frame->fp - (R12_SLOT + kept - JVM_R12) * JVM_WORD;
    }
    return frame->fp - frame->sp <= LARGEST_FRAME;
}

enum { COPY_RSP_TO_R13 = 0xec8b4c, ADDRESS_TO_R13 = 0x6c8d4c, COPY_R13_TO_RSP = 0xe58b49 };

/*
 * On the way from compiled code to the interpreter, r13 is stale until it is set from rsp. A slow
 * path, which most calls jump over, also sets it, and ends by copying it back.
 */
static bool has_set_sender(const Frame *frame, const JvmBlob *adapter) {
    ByteStream bytes = stream_from(frame->vm->memory, adapter->code.start);
    bool is_set = false;
    for (uint32_t code = 0; bytes.at < frame->pc;) {
        code = code >> 8 | (uint32_t)stream_byte(&bytes) << 16;
        is_set = code == COPY_RSP_TO_R13 || code == ADDRESS_TO_R13 ||
                 (is_set && code != COPY_R13_TO_RSP);
    }
    return is_set;
}

/* Older releases pop the return address before they set r13. */
static bool leave_popped(const Frame *frame) {
    enum { POP_RAX = 0x58 };
    return hotspot_get(frame->vm, frame->pc - 1, (JvmField){.size = 4}) ==
               ((uint32_t)COPY_RSP_TO_R13 << 8 | POP_RAX) &&
           return_to(frame, rax_of(frame), frame->sp, 0);
}

/* An adapter moves arguments between the interpreter's stack and compiled code's registers. */
static bool leave_adapter(const Frame *frame, const JvmBlob *blob) {
    return hotspot_blob_name_starts(frame->vm, blob, "I2C/C2I") &&
           (leave_popped(frame) ||
            (!has_set_sender(frame, blob) && leave_sized(frame, JVM_WORD, false)) ||
            leave_unbuilt(frame));
}

static bool returns_to_native(const Frame *frame, uintptr_t slot) {
    const uintptr_t address = hotspot_word(frame->vm, slot, 0);
    return slot - frame->sp <= LARGEST_SPILL && !hotspot_is_generated(frame->vm, address) &&
           follows_call(frame, address);
}

/* A stub with no frame, such as C1's for unwinding, pads the stack by a word to call C++. */
static bool leave_padded_call(const Frame *frame) {
    enum { DROP_WORD = 0x08c48348 };
    const uintptr_t next = frame->pc + (frame->index > 0);
    return hotspot_get(frame->vm, next, (JvmField){.size = 4}) == DROP_WORD &&
           leave_sized(frame, 2 * JVM_WORD, false);
}

static bool leave_stub(const Frame *frame, const JvmBlob *blob) {
    if (leave_padded_call(frame) ||
        (frame->index == 0 &&
         (leave_adapter(frame, blob) || leave_sized(frame, JVM_WORD, false) ||
          (has_only_pushed_fp(frame) && leave_sized(frame, 2 * JVM_WORD, true))))) {
        return true;
    }
    /* One that C++ has called is left to Seam. */
    return leave_by_frame_pointer(frame, LARGEST_SPILL) ||
           (!returns_to_native(frame, frame->sp) &&
            !returns_to_native(frame, frame->fp + JVM_WORD) && leave_by_search(frame, JVM_WORD));
}

bool hotspot_unwind(const SeamWalk *walk, SeamCaller *caller, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    const size_t index = walk->native_count - 1;
    JvmBlob blob;
    if (!hotspot_is_ready(vm) || !hotspot_blob_find(vm, walk->native[index].pc, &blob)) {
        return false;
    }
    hotspot_code_notice(vm, &blob);
    const Frame frame = {.walk = walk,
                         .vm = vm,
                         .caller = caller,
                         .index = index,
                         .pc = walk->native[index].pc,
                         .sp = walk->native[index].sp,
                         .fp = seam_walk_register(walk, index, JVM_RBP)};
    if (hotspot_range_has(layout_of(vm)->interpreter, frame.pc)) {
        return leave_interpreter(&frame) || leave_by_search(&frame, JVM_WORD);
    }
    if (frame.pc + 1 == layout_of(vm)->call_stub_return) {
        return leave_call_stub(&frame);
    }
    if (blob.frame_size && leave_fixed_frame(&frame, &blob)) {
        return true;
    }
    return blob.is_method && blob.frame_size ? leave_by_search(&frame, blob.frame_size)
                                             : leave_stub(&frame, &blob);
}
