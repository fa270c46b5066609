#include "interpreted.h"

#include "objects.h"

/* GCL's `struct frame`. */
enum {
    BLOCK_SIZE = 240,
    BLOCK_STACK_POINTER = 48,
    BLOCK_ENVIRONMENT = 200, /* points to three lists, of which the last has the open blocks */
    BLOCK_TAG = 216,
    ENVIRONMENT_BLOCKS = 2 * sizeof(uintptr_t),
};

enum { THREAD_POINTER_GUARD = 0x30 }; /* in glibc's tcbhead_t */

/* glibc's setjmp hides a pointer with a secret that all threads of a process share. */
static uintptr_t stack_pointer_of(const GclBlocks *blocks, uintptr_t block) {
    enum { ROTATION = 17, BITS = 64 };
    const uintptr_t hidden = read_word(blocks->vm->memory, block + BLOCK_STACK_POINTER);
    return (hidden >> ROTATION | hidden << (BITS - ROTATION)) ^ blocks->secret;
}

GclBlocks gcl_blocks_open(const Vm *vm, uintptr_t thread_pointer) {
    enum { MOST_BLOCKS = 1 << 20 }; /* the two ends disagree while GCL moves its stacks */
    GclBlocks blocks = {.vm = vm,
                        .secret = read_word(vm->memory, thread_pointer + THREAD_POINTER_GUARD),
                        .bottom = read_word(vm->memory, vm->process->image.frames_bottom),
                        .next = read_word(vm->memory, vm->process->image.frames_top)};
    if (!blocks.bottom || blocks.next - blocks.bottom > (uintptr_t)MOST_BLOCKS * BLOCK_SIZE) {
        return (GclBlocks){.vm = vm, .bottom = UINTPTR_MAX};
    }
    /* A block is pushed before its setjmp, and until then has an earlier block's jmp_buf. */
    if (blocks.next > blocks.bottom && stack_pointer_of(&blocks, blocks.next) >=
                                           stack_pointer_of(&blocks, blocks.next - BLOCK_SIZE)) {
        blocks.next -= BLOCK_SIZE;
    }
    return blocks;
}

/* The environment's innermost block is the list (name BLOCK tag). */
static uintptr_t name_of(const Vm *vm, uintptr_t block) {
    const uintptr_t environment = read_word(vm->memory, block + BLOCK_ENVIRONMENT);
    GclCons open;
    GclCons name;
    GclCons rest;
    const bool is_whole =
        gcl_read_cons(vm, read_word(vm->memory, environment + ENVIRONMENT_BLOCKS), &open) &&
        gcl_read_cons(vm, open.car, &name) && gcl_read_cons(vm, name.cdr, &rest) &&
        gcl_read_cons(vm, rest.cdr, &rest) && rest.car == read_word(vm->memory, block + BLOCK_TAG);
    return is_whole ? name.car : 0;
}

uintptr_t gcl_blocks_name(GclBlocks *blocks, const SeamNativeFrame *frame) {
    if (frame->function != blocks->vm->process->image.funcall) {
        return 0;
    }
    for (; blocks->next >= blocks->bottom; blocks->next -= BLOCK_SIZE) {
        const uintptr_t sp = stack_pointer_of(blocks, blocks->next);
        if (sp >= frame->sp) {
            return sp == frame->sp ? name_of(blocks->vm, blocks->next) : 0;
        }
    }
    return 0;
}
