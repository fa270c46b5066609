#include "coroutines.h"

#include "code.h"
#include "listing.h"

/* What `async for` and `__await__` return has its generator or coroutine here. */
enum { WRAPPED = 16 };

enum { WORD = sizeof(uintptr_t) };

bool python_is_coroutine(const Vm *vm, uintptr_t object) {
    const uintptr_t type = field_of(vm, object, OBJECT_TYPE);
    return type && (type == vm->python->coroutine_type || type == vm->python->generator_type ||
                    type == vm->python->async_generator_type);
}

bool python_coroutine_read(const Vm *vm, uintptr_t object, Coroutine *coroutine) {
    const Layout *layout = &vm->python->layout;
    const bool is_apart = layout->minor == 10;
    const uintptr_t frame =
        is_apart ? word_at(vm, object + layout->generator_frame) : object + layout->generator_frame;
    int8_t state = 0;
    const bool is_alive =
        python_is_coroutine(vm, object) && frame &&
        READ(vm->memory, (is_apart ? frame : object) + layout->generator_state, &state) &&
        state <= layout->executing;
    coroutine->is_running = state == layout->executing;
    return is_alive && python_frame_read(vm, frame, &coroutine->frame) &&
           python_code_read(vm, coroutine->frame.code, &coroutine->code);
}

static uintptr_t slots_of(const Coroutine *coroutine) {
    return coroutine->frame.address + coroutine->code.vm->python->layout.frame_slots;
}

/* It is on top of the stack of values. From 3.15 on, an index is above it. */
uintptr_t python_coroutine_awaited(const Coroutine *coroutine) {
    const Vm *vm = coroutine->code.vm;
    const Layout *layout = &vm->python->layout;
    const uintptr_t top = word_at(vm, coroutine->frame.address + layout->frame_stack_top);
    const size_t slots = layout->minor == 10   ? coroutine->code.sizes.variables + (uint32_t)top
                         : layout->minor <= 13 ? (uint32_t)top
                                               : (top - slots_of(coroutine)) / WORD;
    const size_t slot = slots - (layout->minor >= 15 ? 2 : 1);
    if (coroutine->is_running ||
        slot - coroutine->code.sizes.variables >= coroutine->code.sizes.stack) {
        return 0;
    }
    const uintptr_t object = untagged(word_at(vm, slots_of(coroutine) + slot * WORD));
    if (python_is_coroutine(vm, object)) {
        return object;
    }
    const uintptr_t wrapped = field_of(vm, object, WRAPPED);
    return vm_has_code(vm, field_of(vm, object, OBJECT_TYPE)) && python_is_coroutine(vm, wrapped)
               ? wrapped
               : 0;
}

uintptr_t python_coroutine_first_argument(const Coroutine *coroutine) {
    return untagged(word_at(coroutine->code.vm, slots_of(coroutine)));
}

void python_coroutine_push(const Coroutine *coroutine, SeamWalk *walk) {
    const SeamFunction function = python_code_function(&coroutine->code);
    const SeamPosition position =
        python_locate(&coroutine->code, function, coroutine->frame.instruction);
    seam_walk_push(walk, 0, function, position.line, position.offset);
}
