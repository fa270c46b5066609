#include "generated.h"

#include "kit/cache.h"

enum { RBX = 0, RBP = 1, R12 = 2, R13 = 3 }; /* as seam_walk_register numbers them */

static bool has_zjit(const Vm *vm) {
    return field_of(vm, vm->ruby->zjit_entry, 0) != 0;
}

/* Neither JIT says where its code is, or which method it is for. So each page is one stub. */
void ruby_name_generated(const Vm *vm, uintptr_t pc) {
    const bool is_zjit = has_zjit(vm);
    define_code_page(pc, is_zjit ? "(ZJIT code)" : "(YJIT code)", is_zjit ? "ZJIT" : "YJIT");
}

/* Ruby enters generated code by a call through a register. */
static bool is_return_to_vm(const Vm *vm, uintptr_t address) {
    enum { CALL = 0xff, THROUGH_REGISTER = 0xd0, REGISTER_BITS = 7 };
    uint8_t call[2];
    return vm_has_code(vm, address) && READ(vm->memory, address - sizeof call, &call) &&
           call[0] == CALL && (call[1] & ~REGISTER_BITS) == THROUGH_REGISTER;
}

/* Generated code has the execution context in r12, except in its first and last instructions. */
static bool may_be_rubys(const Vm *vm, const SeamWalk *walk, size_t frame) {
    const uintptr_t context = seam_walk_register(walk, frame, R12);
    const uintptr_t thread = field_of(vm, context, offsetof(ExecutionContext, thread));
    return frame == 0 || !context || walk->is_late ||
           field_of(vm, thread, vm->ruby->layout.thread_context) == context;
}

/*
 * YJIT pushes three registers as it is entered, and then runs all its calls of Ruby code in that
 * one native frame. Around a call of C it may push a few more.
 */
bool ruby_unwind(const SeamWalk *walk, SeamCaller *caller, void *context) {
    enum { MOST_WORDS = 16 };
    static const unsigned pushed[] = {R13, R12, RBX};
    const Vm *vm = &(Vm){walk->memory, context};
    const size_t index = walk->native_count - 1;
    const SeamNativeFrame *frame = &walk->native[index];
    if (has_zjit(vm) || vm_has_code(vm, frame->pc)) {
        return false; /* ZJIT keeps a frame pointer */
    }
    uintptr_t slot = frame->sp;
    for (; !is_return_to_vm(vm, read_word(vm->memory, slot)); slot += sizeof slot) {
        if (slot == frame->sp + MOST_WORDS * sizeof slot) {
            return false;
        }
    }
    /* YJIT keeps one only under --yjit-perf. */
    const bool has_frame_pointer =
        seam_walk_register(walk, index, RBP) - frame->sp < slot - frame->sp;
    if (has_frame_pointer || !may_be_rubys(vm, walk, index)) {
        return false;
    }
    caller->sp = slot + sizeof slot;
    caller->return_address = read_word(vm->memory, slot);
    for (size_t i = 0; i < COUNT(pushed) && slot > frame->sp; i++) {
        caller->saved_at[pushed[i]] = slot -= sizeof slot;
    }
    return true;
}
