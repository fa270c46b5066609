/*
 * Finds the frame that the interpreter is running. Its pc is in rbx. Its base is in rdx, and over
 * a call to C either in rbp or in the thread. The two change a few instructions apart.
 */
#include <ucontext.h>

#include "stack.h"

/* Whether it has yet to step its pc past the instruction that comes next. */
static bool is_fetching(const SeamMemory *memory, uintptr_t native_pc) {
    /* mov eax, [rbx]; movzx ecx, ah; movzx ebp, al; add rbx, 4 */
    static const uint8_t fetch[] = {0x8b, 0x03, 0x0f, 0xb6, 0xcc, 0x0f,
                                    0xb6, 0xe8, 0x48, 0x83, 0xc3, 0x04};
    static const uint8_t starts[] = {0, 2, 5, 8};
    uint8_t bytes[sizeof fetch];
    for (size_t i = 0; i < COUNT(starts); i++) {
        if (READ(memory, native_pc - starts[i], &bytes) &&
            memcmp(bytes, fetch, sizeof fetch) == 0) {
            return true;
        }
    }
    return false;
}

/* Whether a new frame has its base, but its link is still only in rbx. */
static bool is_linking(const SeamMemory *memory, uintptr_t native_pc) {
    static const uint8_t store[] = {0x48, 0x89, 0x5a, 0xf8}; /* mov [rdx - 8], rbx */
    uint8_t bytes[sizeof store];
    return READ(memory, native_pc, &bytes) && memcmp(bytes, store, sizeof store) == 0;
}

static bool has_link(const Stack *stack, uintptr_t base, Value wanted) {
    Value link = 0;
    return stack_holds(stack, base) && READ(stack->vm.memory, base - AT_LINK, &link) &&
           link == wanted;
}

/* Whether the base and instruction can be the interpreter's. It may move the frame to fit. */
static bool fit_frame(const Stack *stack, Frame *frame) {
    Closure closure;
    if (!stack_holds(stack, frame->base)) {
        return false;
    }
    if (luajit_frame_agrees(stack, *frame)) {
        return true;
    }
    /* As a call starts and ends, and in a builtin, the pc may be the caller's. */
    const Frame caller = {luajit_caller_base(stack, frame->base, frame->instruction),
                          frame->instruction};
    const bool is_callers = luajit_frame_agrees(stack, caller);
    /* Results overwrite the function, and then the link. */
    const bool is_builtin =
        luajit_frame_closure(stack, frame->base, &closure) && closure.kind != KIND_LUA &&
        (!is_callers || has_link(stack, frame->base, frame->instruction + sizeof(Instruction)));
    *frame = is_builtin ? (Frame){.base = frame->base} : caller;
    return is_builtin || is_callers;
}

/* rbx holds a link while a frame is made or left for a caller that is no Lua function. */
static bool is_distance(const Stack *stack, uintptr_t rbx) {
    return rbx % sizeof(Instruction) != 0 && rbx < stack->end - stack->bottom;
}

/* The interpreter has called C. */
static Frame find_calling(const Stack *stack, uintptr_t instruction, uintptr_t rbp,
                          const Thread *thread) {
    Frame kept = {rbp, instruction};
    Frame saved = {thread->base, instruction};
    return fit_frame(stack, &kept)    ? kept
           : fit_frame(stack, &saved) ? saved
                                      : (Frame){.base = thread->base};
}

/* The thread's base counts only where rdx has been given up for a call, and is stale elsewhere. */
static Frame find_running(const Stack *stack, uintptr_t instruction, uintptr_t rdx, uintptr_t rbp,
                          const Thread *thread) {
    Frame running = {rdx, instruction};
    if (fit_frame(stack, &running)) {
        return running;
    }
    return !stack_holds(stack, rdx) ||
                   luajit_frame_agrees(stack, (Frame){thread->base, instruction})
               ? find_calling(stack, instruction, rbp, thread)
               : (Frame){.base = rdx};
}

/*
 * Whether the Entry has yet to make its first frame, or has left its last. Gives the frame below.
 */
static bool is_idle(const Stack *stack, uintptr_t rbx, uintptr_t rdx, const Thread *thread,
                    Frame *below) {
    /* On the way out rbx has the base below, at first negated. */
    const uintptr_t base = (intptr_t)rbx < 0 ? -rbx : rbx;
    if ((base == stack->bottom || stack_holds(stack, base)) &&
        global_state(&stack->vm) == VM_STATE_IN_C) {
        *below = (Frame){.base = base};
        return true;
    }
    *below = (Frame){.base = thread->base};
    if (stack_holds(stack, rbx - LINK_C) || stack_holds(stack, rbx - LINK_PROTECTED_C)) {
        return true; /* it is working out the distance */
    }
    return (rbx & LINK_MAIN_KIND) == LINK_C && is_distance(stack, rbx) &&
           (rdx == thread->base || !stack_holds(stack, rdx)) && !has_link(stack, rdx, rbx);
}

bool luajit_interpreted_frame(const Stack *stack, const SeamWalk *walk, size_t host,
                              const Thread *thread, Frame *frame) {
    const SeamNativeFrame *innermost = walk->native;
    const uintptr_t rbx = seam_walk_register(walk, host, KEPT_RBX);
    const uintptr_t rbp = seam_walk_register(walk, host, KEPT_RBP);
    /* The interpreter's own subroutines keep rdx too. */
    if (!walk->interrupted || innermost->function != stack->vm.build->interpreter ||
        walk->native[host].sp - innermost->sp > sizeof(uintptr_t)) {
        *frame = find_calling(stack, instruction_before(rbx), rbp, thread);
        return true;
    }
    const uintptr_t rdx = ((const ucontext_t *)walk->interrupted)->uc_mcontext.gregs[REG_RDX];
    if (is_linking(walk->memory, innermost->pc)) {
        const uintptr_t call = instruction_before(rbx);
        *frame = (Frame){call ? luajit_caller_base(stack, rdx, call)
                              : rdx - (rbx & ~(uintptr_t)LINK_KIND),
                         call};
        return (rbx & LINK_MAIN_KIND) != LINK_C;
    }
    if (is_idle(stack, rbx, rdx, thread, frame)) {
        return false;
    }
    *frame = find_running(stack,
                          is_fetching(walk->memory, innermost->pc) ? rbx : instruction_before(rbx),
                          rdx, rbp, thread);
    return true;
}
