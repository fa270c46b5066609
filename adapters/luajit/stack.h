/* A LuaJIT thread's stack. Each frame has its function and a link to its caller below its base. */
#pragma once

#include "objects.h"

/* The slots that a trace keeps in its code, and has not written to the stack. */
typedef struct Overlay {
    uintptr_t base;
    uintptr_t slots; /* an array of SnapshotSlot */
    uint32_t slot_count;
    uintptr_t ir;
} Overlay;

typedef struct Stack {
    Vm vm;
    uintptr_t bottom; /* the base of the first frame, which is no call */
    uintptr_t end;
    Overlay overlay;
} Stack;

static inline bool stack_holds(const Stack *stack, uintptr_t base) {
    enum { SPARE_SLOTS = 16 }; /* a call is made before its room is checked */
    return base > stack->bottom && base <= stack->end + SPARE_SLOTS * sizeof(Value) &&
           base % sizeof(Value) == 0;
}

typedef struct Frame {
    uintptr_t base;
    uintptr_t instruction; /* the address of the running one, or zero */
} Frame;

/* The VM's pc is past the running instruction. */
static inline uintptr_t instruction_before(uintptr_t pc) {
    return pc > sizeof(Instruction) && pc % sizeof(Instruction) == 0 ? pc - sizeof(Instruction) : 0;
}

typedef enum Caller { CALLER_IN_VM, CALLER_IN_C, CALLER_UNREADABLE } Caller;

/* Moves to the frame's caller. */
Caller luajit_leave_frame(const Stack *stack, Frame *frame);

/* The base of the Lua function that made the frame at `base` by the given call, or zero. */
uintptr_t luajit_caller_base(const Stack *stack, uintptr_t base, uintptr_t call);

/* The function's slot. It fails in a frame that is returning, or that only carries an error. */
bool luajit_frame_closure(const Stack *stack, uintptr_t base, Closure *closure);

/* Whether the function's slot has the Lua function that the instruction is in. */
bool luajit_frame_agrees(const Stack *stack, Frame frame);

/* The frame's Lua function: by its instruction if it has one, and otherwise by its slot. */
bool luajit_frame_code(const Stack *stack, Frame frame, Code *code);

/*
 * The innermost frame, in a thread that the interpreter runs in the native frame `host`. Returns
 * false if that runs none just now, so that `frame` belongs to an Entry further out.
 */
bool luajit_interpreted_frame(const Stack *stack, const SeamWalk *walk, size_t host,
                              const Thread *thread, Frame *frame);
