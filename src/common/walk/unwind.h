/* The native unwinder. It neither allocates nor locks, so any thread or handler may call it. */
#pragma once

#include "walk/rule.h"

typedef struct UnwindModule {
    uintptr_t start;
    uintptr_t end;
    uintptr_t eh_frame_hdr;
    uint32_t id; /* differs for other code at the same address; zero if it cannot be told now */
    bool is_unloadable;
} UnwindModule;

typedef struct NativeStack NativeStack;

typedef struct Unwinder {
    const SeamMemory *memory;
    bool is_local; /* the stack is in this process: a page that was read once can be loaded from */
    RuleCache *cache;
    bool (*find_module)(const SeamMemory *memory, uintptr_t pc, UnwindModule *module);
    /* Optional. Asked about the last of `count` frames, if no unwind entry covers it. */
    bool (*find_caller)(NativeStack *stack, size_t count, SeamCaller *caller);
    /* Optional. Whether find_caller comes before the unwind entry of a function. */
    bool (*is_overridden)(uintptr_t function);
    /* Two outermost frames that have no unwind entry to say so. */
    uintptr_t initial_sp;     /* the dynamic linker's, while it runs constructors */
    uintptr_t context_return; /* the return address that makecontext plants */
} Unwinder;

enum { UNWIND_MAX_SNAPSHOTS = 16 };

struct NativeStack {
    SeamNativeFrame *frames; /* the caller's array, of at least 16 */
    size_t capacity;
    size_t count;
    bool is_cut;   /* as walk/deep.h describes */
    bool is_whole; /* its last frame is the thread's first */
    /* The kept registers of the first frame, and of those that took more than a simple rule. */
    uintptr_t snapshots[UNWIND_MAX_SNAPSHOTS][SEAM_KEPT_REGISTERS];
};

/* Set `frames` and `capacity` first. */
void unwind_stack(const Unwinder *unwinder, const Registers *registers, NativeStack *stack);

/* A kept register as one frame sees it, or zero. Few are wanted, so a walk restores none. */
uintptr_t unwind_register(const SeamMemory *memory, const NativeStack *stack, size_t frame,
                          unsigned kept);

static inline const FrameNote *unwind_note(const SeamNativeFrame *frame) {
    return (const FrameNote *)frame->reserved;
}
