/* Reads control frames, and defines the functions that they run. */
#pragma once

#include "threads.h"

typedef enum FrameKind {
    FRAME_UNREADABLE,
    FRAME_HIDDEN, /* the VM's own, or a block that is written in C */
    FRAME_C_METHOD,
    FRAME_RUBY,
    FRAME_RESCUE, /* a rescue or ensure clause, which runs on top of the frame that it is part of */
} FrameKind;

typedef struct Frame {
    FrameKind kind;
    ControlFrame control;
    Environment environment;
} Frame;

/* What a frame runs. */
typedef struct Code {
    SeamFunction function; /* zero if it could not be read */
    uint64_t key;          /* of that in the cache; zero if the code could not be read */
    MethodEntry method;
    uintptr_t c_function;
    uintptr_t address; /* of the body */
    Body body;
} Code;

/* `index` counts from the innermost frame. */
Frame ruby_frame_read(const Vm *vm, const Fiber *fiber, size_t index);

/* The first leaves `function` zero, and the second defines it. */
Code ruby_frame_read_code(const Vm *vm, const Frame *frame);
Code ruby_frame_code(const Vm *vm, const Frame *frame);

static inline bool frame_has_bytecode(const Frame *frame) {
    return frame->kind == FRAME_RUBY || frame->kind == FRAME_RESCUE;
}

/* What an outer frame runs is rarely in the processor's cache. This overlaps the waits for it. */
static inline void frame_prefetch(const Frame *frame) {
    __builtin_prefetch((const void *)frame->control.iseq);
    __builtin_prefetch((const void *)frame->environment.method);
    __builtin_prefetch((const void *)(frame->environment.method + offsetof(MethodEntry, owner)));
}
