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

typedef struct Unwinder {
    const SeamMemory *memory;
    bool is_local; /* the stack is in this process: a page that was read once can be loaded from */
    RuleCache *cache;
    bool (*find_module)(const SeamMemory *memory, uintptr_t pc, UnwindModule *module);
    /* Two outermost frames that have no unwind entry to say so. */
    uintptr_t initial_sp;     /* the dynamic linker's, while it runs constructors */
    uintptr_t context_return; /* the return address that makecontext plants */
} Unwinder;

enum { UNWIND_MIN_CAPACITY = 16 };

typedef struct NativeStack {
    SeamNativeFrame *frames; /* the caller's array */
    size_t capacity;
    size_t count;
    bool is_cut;   /* as walk/deep.h describes */
    bool is_whole; /* its last frame is the thread's first */
} NativeStack;

void unwind_stack(const Unwinder *unwinder, const Registers *registers, NativeStack *stack);

/* What the unwinder keeps in SeamNativeFrame.reserved. */
#define UNWIND_SIGNAL_FRAME (UINT64_C(1) << 32)

static inline uint32_t unwind_frame_module(const SeamNativeFrame *frame) {
    return (uint32_t)frame->reserved;
}
