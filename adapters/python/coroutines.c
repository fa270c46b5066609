#include "coroutines.h"

#include "code.h"
#include "listing.h"

/* A frame's state. All lower ones are suspended, and all higher ones have ended. */
enum { EXECUTING = 0 };

/* What `async for` and `__await__` return has its generator or coroutine here. */
enum { WRAPPED = 16 };

enum { WORD = sizeof(uintptr_t) };

bool python_is_coroutine(const Vm *vm, uintptr_t object) {
    const uintptr_t type = word_at(vm, object + OBJECT_TYPE);
    return type && (type == vm->python->coroutine_type || type == vm->python->generator_type ||
                    type == vm->python->async_generator_type);
}

bool python_coroutine_read(const Vm *vm, uintptr_t object, Coroutine *coroutine) {
    const Layout *layout = &vm->python->layout;
    int8_t state = 0;
    const bool is_alive = python_is_coroutine(vm, object) &&
                          READ(vm->memory, object + layout->generator_state, &state) &&
                          state <= EXECUTING;
    coroutine->is_running = state == EXECUTING;
    return is_alive && python_frame_read(vm, object + layout->generator_frame, &coroutine->frame) &&
           python_code_read(vm, coroutine->frame.code, &coroutine->code);
}

static uintptr_t slots_of(const Coroutine *coroutine) {
    return coroutine->frame.address + coroutine->code.vm->python->layout.frame_slots;
}

/* It is on top of the stack of values. */
uintptr_t python_coroutine_awaited(const Coroutine *coroutine) {
    const Vm *vm = coroutine->code.vm;
    const uintptr_t top = word_at(vm, coroutine->frame.address + FRAME_STACK_TOP);
    const size_t slots =
        vm->python->layout.minor <= 13 ? (uint32_t)top : (top - slots_of(coroutine)) / WORD;
    if (coroutine->is_running ||
        slots - 1 - coroutine->code.sizes.variables >= coroutine->code.sizes.stack) {
        return 0;
    }
    const uintptr_t object = untagged(word_at(vm, slots_of(coroutine) + (slots - 1) * WORD));
    if (python_is_coroutine(vm, object)) {
        return object;
    }
    const uintptr_t wrapped = word_at(vm, object + WRAPPED);
    return vm_has_code(vm, word_at(vm, object + OBJECT_TYPE)) && python_is_coroutine(vm, wrapped)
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
