/*
 * Pairs script frames with their hosts, the native frames that run them. Indexes count from the
 * innermost native frame, and a walker goes outward.
 */
#pragma once

#include "memory.h"

/* The first frame from `from` on, and before `end`, that runs `function`. If none does, `end` or
 * more. */
static inline size_t host_running(const SeamWalk *walk, size_t from, size_t end,
                                  uintptr_t function) {
    while (from < end && walk->native[from].function != function) {
        from++;
    }
    return from;
}

/* The same for a frame that is anywhere in some code, such as the VM's module. */
static inline size_t host_within(const SeamWalk *walk, size_t from, size_t end, Text code) {
    while (from < end && !text_has(code, walk->native[from].pc)) {
        from++;
    }
    return from;
}

/*
 * For a VM that keeps a record in its interpreter's C frame: the first frame from `from` on that
 * has `address` in its part of the stack, or else the last. A signal handler may be on another
 * stack, so addresses rise only from neighbour to neighbour.
 */
static inline size_t host_holding(const SeamWalk *walk, size_t from, uintptr_t address) {
    const SeamNativeFrame *frames = walk->native;
    while (from + 1 < walk->native_count &&
           !(frames[from].sp <= address && address < frames[from + 1].sp)) {
        from++;
    }
    return from;
}

/* How many words a frame has on the stack, up to `most`. An interpreter's variables are there. */
static inline size_t host_words(const SeamWalk *walk, size_t host, size_t most) {
    const uintptr_t end = walk->native[host + (host + 1 < walk->native_count)].sp;
    const size_t words = (end - walk->native[host].sp) / sizeof end;
    return words < most ? words : most;
}

/* A frame's variables are its kept registers, and then up to `most_words` of its stack. */
static inline size_t host_variable_count(const SeamWalk *walk, size_t host, size_t most_words) {
    return SEAM_KEPT_REGISTERS + host_words(walk, host, most_words);
}

/* Zero if it is unknown. */
static inline uintptr_t host_variable(const SeamWalk *walk, size_t host, size_t index) {
    if (index < SEAM_KEPT_REGISTERS) {
        return seam_walk_register(walk, host, (unsigned)index);
    }
    return read_member(walk->memory, walk->native[host].sp,
                       (index - SEAM_KEPT_REGISTERS) * sizeof(uintptr_t));
}

enum { MAX_INTERRUPTED = 32 };

/*
 * Coroutines whose frames go on under a host further out, because a C function of theirs has called
 * into another coroutine. Set `count` to zero first. If there are too many, the oldest is lost.
 */
typedef struct Interrupted {
    size_t count;
    struct {
        uintptr_t coroutine;
        uintptr_t next_frame;
    } entries[MAX_INTERRUPTED];
} Interrupted;

/* Where that coroutine's frames go on, or NULL. */
static inline uintptr_t *interrupted_find(Interrupted *all, uintptr_t coroutine) {
    for (size_t i = 0; i < all->count && i < MAX_INTERRUPTED; i++) {
        if (all->entries[i].coroutine == coroutine) {
            return &all->entries[i].next_frame;
        }
    }
    return NULL;
}

static inline void interrupted_put(Interrupted *all, uintptr_t coroutine, uintptr_t next_frame) {
    uintptr_t *known = interrupted_find(all, coroutine);
    if (!known) {
        const size_t index = all->count++ % MAX_INTERRUPTED;
        all->entries[index].coroutine = coroutine;
        known = &all->entries[index].next_frame;
    }
    *known = next_frame;
}

/* For a frame that has no line and no offset, such as a builtin's. */
static inline void push_function(SeamWalk *walk, size_t host, SeamFunction function) {
    seam_walk_push(walk, host, function, 0, SEAM_NO_OFFSET);
}

/* Shows that a script frame is there, but could not be read. */
static inline void push_unreadable(SeamWalk *walk, size_t host) {
    push_function(walk, host, 0);
}
