/*
 * A run is the frames that one C call of the interpreter runs: the one that it was called for, and
 * those that Python code has called since. Each leaves a record on the C stack.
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

typedef struct Run {
    uintptr_t frame;  /* the innermost */
    size_t count;     /* of the frames that can be read, without an entry frame */
    uintptr_t record; /* an address in the interpreter's C frame; zero if that is unknown */
    bool is_whole;
} Run;

bool frame_read(const SeamMemory *memory, uintptr_t address, Frame *frame);

/* Whether it is in the stack only because an exception is being thrown into what it awaits. */
bool frame_is_delegating(const SeamMemory *memory, const Frame *frame);

/*
 * A frame that has returned is unlinked before its variables are freed, which can take long. This
 * finds one, in its place after the end of its `caller`.
 */
bool frame_read_returning(const SeamMemory *memory, uintptr_t state, uintptr_t caller,
                          uintptr_t end, Frame *frame);

/* Where a thread state's runs begin, for runs_next. */
uintptr_t runs_first(const SeamMemory *memory, uintptr_t state);

/* Reads a run, and moves `cursor` outward. False if there are no more. */
bool runs_next(const SeamMemory *memory, uintptr_t *cursor, Run *run);

/* The walked thread's states, one for each interpreter that it has used. Returns how many. */
size_t runs_find_states(const SeamWalk *walk, uintptr_t *states, size_t capacity);
