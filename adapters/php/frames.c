#include "frames.h"

/* A longer chain is taken to be memory that has been reused. */
enum { MOST_CALLS = 1 << 22 };

static CallKind read_kind(const Vm *vm, Call *call) {
    if (!is_object_address(call->address) || is_looping(&call->loop, call->address) ||
        call->loop.count > MOST_CALLS || !READ(vm->memory, call->address, &call->frame)) {
        return CALL_UNREADABLE;
    }
    if (!call->frame.function) {
        return CALL_DELEGATION;
    }
    Function *function = &call->function;
    const bool is_recursive = call->frame.function == function->address;
    if (!is_recursive && !php_function_read(vm, call->frame.function, function)) {
        return CALL_UNREADABLE;
    }
    if (function_is_stand_in(function)) {
        return function_is_builtin(function) && !function->handler ? CALL_FIBER_START
                                                                   : CALL_STAND_IN;
    }
    return CALL_FUNCTION;
}

bool php_call_next(const Vm *vm, Call *call) {
    if (!call->frame.caller || call->kind == CALL_UNREADABLE) {
        return false;
    }
    call->address = call->frame.caller;
    call->kind = read_kind(vm, call);
    return true;
}

/* The placeholder is a field of the outermost generator. The innermost has no delegate. */
size_t php_call_delegators(const Vm *vm, const Call *call, uintptr_t *frames, size_t capacity) {
    const Layout *layout = &vm->php->layout;
    uintptr_t generator = call->address - layout->generator_placeholder;
    if (call->frame.object != generator) {
        return 0;
    }
    size_t count = 0;
    for (uintptr_t delegate = 0;
         (delegate = read_word(vm->memory, generator + layout->generator_delegate));
         generator = delegate) {
        if (count == capacity) {
            return capacity + 1;
        }
        frames[count++] = read_word(vm->memory, generator + layout->generator_frame);
    }
    return count;
}
