/*
 * Python's frames. An activation is the frames that one C call of the interpreter runs: the one
 * that it was called for, and those that Python code has called since. Each leaves a record on the
 * C stack.
 */
#pragma once

#include "objects.h"

typedef struct Frame {
    uintptr_t address;
    uintptr_t code;
    uintptr_t previous;
    uintptr_t instruction; /* in the running one or its cache, or just before the first */
    bool is_entry;         /* it stands for the C caller, and has no code of the program's */
    bool is_generator;     /* or a coroutine */
} Frame;

typedef struct Activation {
    uintptr_t frame;  /* the innermost */
    size_t count;     /* of the frames that can be read, without an entry frame */
    uintptr_t record; /* an address in the interpreter's C frame; zero if that is unknown */
    bool is_whole;
} Activation;

bool python_frame_read(const Vm *vm, uintptr_t address, Frame *frame);

/* Whether it is in the stack only because an exception is being thrown into what it awaits. */
bool python_frame_is_delegating(const Vm *vm, const Frame *frame);

/* Whether the interpreter has left it for another frame. False where Python does not tell. */
bool python_frame_is_suspended(const Vm *vm, const Frame *frame);

/*
 * A frame that has returned is unlinked before its variables are freed, which can take long. This
 * finds one, in its place after the end of its `caller`.
 */
bool python_frame_read_returning(const Vm *vm, uintptr_t state, uintptr_t caller, uintptr_t end,
                                 Frame *frame);

/* The place of the next activation. */
typedef struct ActivationCursor {
    uintptr_t next; /* its record, or from 3.13 on its innermost frame */
    /* In 3.10, records and frames are in two lists. A few frames may have no record. */
    uintptr_t frame;
    ptrdiff_t surplus;
} ActivationCursor;

ActivationCursor python_first_activation(const Vm *vm, uintptr_t state);

/* Reads an activation, and moves `cursor` outward. False if there are no more. */
bool python_next_activation(const Vm *vm, ActivationCursor *cursor, Activation *activation);

/* What gettid returns in the thread that has this state. */
int python_state_thread(const Vm *vm, uintptr_t state);

enum { MAX_INTERPRETERS = 8 }; /* that one thread has used */

/* The walked thread's states, one for each interpreter that it has used. Returns how many. */
size_t python_find_states(const Vm *vm, const SeamWalk *walk, uintptr_t *states, size_t capacity);
