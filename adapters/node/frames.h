/* V8's frames on x86-64. All keep a frame pointer, but small builtins have no frame. */
#pragma once

#include "heap.h"

/* As seam_walk_register numbers them. */
enum {
    V8_FRAME_POINTER = 1 /* rbp */,
    V8_BYTECODE_REGISTER = 2 /* r12 */,
    V8_DISPATCH_REGISTER = 5 /* r15 */
};

/* From the frame pointer. */
enum {
    V8_FRAME_CALLER_SP = 16,
    V8_FRAME_RETURN_ADDRESS = 8,
    V8_FRAME_CONTEXT = -8, /* or a small number, in a frame that is not JavaScript's */
    V8_FRAME_CLOSURE = -16,
    V8_FRAME_BYTECODE = -32,
    V8_FRAME_BYTECODE_OFFSET = -40,
};

/* A slot of a frame, or zero if the frame does not reach that far yet. */
static inline Tagged node_frame_slot(const Vm *vm, uintptr_t fp, uintptr_t sp, int slot) {
    return fp >= sp && fp - sp >= (size_t)-slot ? read_word(vm->memory, fp + slot) : 0;
}

/* Zero, or perhaps garbage, if the frame is not JavaScript's. */
static inline Tagged node_frame_closure(const Vm *vm, uintptr_t fp, uintptr_t sp) {
    return node_may_be_object(node_frame_slot(vm, fp, sp, V8_FRAME_CONTEXT))
               ? node_frame_slot(vm, fp, sp, V8_FRAME_CLOSURE)
               : 0;
}
