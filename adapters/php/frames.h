/* Follows PHP's chain of calls outward. */
#pragma once

#include "functions.h"

typedef enum CallKind {
    CALL_FUNCTION,
    CALL_STAND_IN,    /* it has a function that no script could name */
    CALL_DELEGATION,  /* it stands for the generators that are waiting in `yield from` */
    CALL_FIBER_START, /* the calls outside it are the resumer's, on another native stack */
    CALL_UNREADABLE,  /* it is the last */
} CallKind;

/* Start one as zero but for `frame.caller`, which is the innermost frame. */
typedef struct Call {
    uintptr_t address;
    Frame frame;
    CallKind kind;
    Function function;
    LoopCheck loop;
} Call;

/* Moves to the caller. Returns false after the outermost call. */
bool php_call_next(const Vm *vm, Call *call);

/* Whether it is the first of the calls that one native frame of the interpreter runs. */
static inline bool call_enters_interpreter(const Call *call) {
    return call->kind <= CALL_STAND_IN && !function_is_builtin(&call->function) &&
           call->frame.flags & FRAME_IS_CALLED_BY_C;
}

/* An outer call's names are rarely in the processor's cache. This overlaps the waits for them. */
static inline void call_prefetch(const Call *call) {
    const Function *function = &call->function;
    __builtin_prefetch((const void *)(call->frame.op + offsetof(Op, line)));
    __builtin_prefetch((const void *)function->head.name);
    __builtin_prefetch((const void *)function->head.class);
    __builtin_prefetch((const void *)function->file);
}

/*
 * Gives the frames that a CALL_DELEGATION stands for, outermost first. Returns how many there are,
 * or `capacity` plus one if there are more than fit.
 */
size_t php_call_delegators(const Vm *vm, const Call *call, uintptr_t *frames, size_t capacity);
