/* Puts each activation's Python frames under the native frame that holds its record. */
#include "walk.h"

#include "builtins.h"
#include "callees.h"
#include "frames.h"
#include "generated.h"
#include "kit/cache.h"
#include "kit/hosts.h"
#include "kit/warnings.h"
#include "listing.h"

enum {
    MAX_WAIT_DEPTH = 6, /* libc's frames under a wait */
};

typedef struct Walker {
    SeamWalk *walk;
    const Vm *vm;
    uintptr_t state;
    size_t inner; /* the first native frame that is outside the last activation */
    size_t host;
    /* The last frame that was pushed, which recursion repeats. */
    Frame frame;
    SeamFunction function;
    SeamPosition position;
} Walker;

static size_t find_host(const Walker *walker, uintptr_t record) {
    const SeamWalk *walk = walker->walk;
    if (walk->is_late && record < walk->native[0].sp) {
        return walker->host; /* this activation has begun since the sample */
    }
    const size_t host = host_holding(walk, walker->host, record);
    const bool is_unreached =
        host + 1 == walk->native_count && !vm_has_code(walker->vm, walk->native[host].pc);
    return host + is_unreached;
}

/* The native frame that called `function`. One that ended in a jump has left no frame. */
static size_t find_caller(const Walker *walker, uintptr_t function) {
    size_t caller = walker->host;
    while (caller > walker->inner && walker->walk->native[caller - 1].function != function) {
        caller--;
    }
    return caller > walker->inner ? caller : walker->host;
}

static void push_returning(const Walker *walker, const Frame *caller, uintptr_t end) {
    Frame frame;
    Code code;
    if (python_frame_read_returning(walker->vm, walker->state, caller->address, end, &frame) &&
        python_code_read(walker->vm, frame.code, &code) && !python_code_is_trampoline(&code)) {
        const SeamFunction function = python_code_function(&code);
        const SeamPosition position = python_locate(&code, function, frame.instruction);
        seam_walk_push(walker->walk, walker->host, function, position.line, position.offset);
    }
}

/*
 * Without hooks, Python cannot be asked how deep its stack of values is. The callee is then the
 * builtin there whose C function is running, and the outermost if there are several. This returns
 * its slot, counted from one, or zero.
 */
static uint32_t find_running_builtin(const Walker *walker, uintptr_t stack, size_t depth) {
    enum { MOST_SLOTS = 64 };
    for (size_t caller = walker->host; caller > walker->inner; caller--) {
        for (uint32_t slot = 0; slot < depth && slot < MOST_SLOTS; slot++) {
            const uintptr_t value = untagged(word_at(walker->vm, stack + slot * sizeof stack));
            Builtin builtin;
            if (python_builtin_read(walker->vm, value, &builtin) &&
                builtin.function == walker->walk->native[caller - 1].function) {
                return slot + 1;
            }
        }
    }
    return 0;
}

/*
 * A builtin that has been called since the sample has no native frame. If it has called Python in
 * turn, it is still running, and is in the slot in which that instruction has had one before.
 */
static uintptr_t find_callee_unhooked(const Walker *walker, const Code *code, size_t unit,
                                      uintptr_t stack) {
    const uint64_t key = KEY(code->key, (uintptr_t)find_callee_unhooked, unit);
    const uint32_t known = seam_recall(key);
    uint32_t slot = find_running_builtin(walker, stack, code->sizes.stack);
    if (slot && slot != known && python_callee_exists(code, unit)) {
        seam_remember(key, slot);
    }
    slot = !slot && walker->inner > 0 ? known : slot;
    return slot ? untagged(word_at(walker->vm, stack + (slot - 1) * sizeof stack)) : 0;
}

/* What the innermost frame of an activation is doing in C. */
static void push_callee(const Walker *walker, const Frame *frame, const Code *code) {
    const uintptr_t stack = frame->address + walker->vm->python->layout.frame_slots +
                            code->sizes.variables * sizeof stack;
    const size_t unit = python_code_unit(code, frame->instruction);
    const uintptr_t callee = walker->vm->python->stack_effects
                                 ? python_callee_find(code, unit, stack)
                                 : find_callee_unhooked(walker, code, unit, stack);
    Builtin builtin;
    if (callee && python_builtin_read(walker->vm, callee, &builtin)) {
        seam_walk_push(walker->walk, find_caller(walker, builtin.function),
                       python_builtin_function(walker->vm, &builtin), 0, SEAM_NO_OFFSET);
    } else {
        push_returning(walker, frame, stack + code->sizes.stack * sizeof stack);
    }
}

/*
 * A frame that is suspended at a call has its callee right after it. If one page has both, they
 * were read together, and so the call is true however old the pointer that led to it.
 */
static void confirm_call(const Walker *walker, const Frame *frame, const Code *code,
                         SeamFunction function) {
    enum { PAGE = 4096 };
    const size_t slots = (size_t)code->sizes.variables + code->sizes.stack;
    const uintptr_t end =
        frame->address + walker->vm->python->layout.frame_slots + slots * sizeof end;
    if (walker->frame.address == end && walker->frame.previous == frame->address &&
        (end + walker->vm->python->layout.frame_slots) / PAGE == frame->address / PAGE &&
        python_frame_is_suspended(walker->vm, frame) &&
        python_callee_exists(code, python_code_unit(code, frame->instruction))) {
        seam_call_confirm(function, walker->function);
    }
}

static void push_frame(Walker *walker, const Frame *frame, bool is_in_c) {
    if (is_in_c || frame->code != walker->frame.code ||
        frame->instruction != walker->frame.instruction) {
        Code code;
        if (!python_code_read(walker->vm, frame->code, &code)) {
            push_unreadable(walker->walk, walker->host);
            return;
        }
        if (python_code_is_trampoline(&code)) {
            return;
        }
        if (is_in_c) {
            push_callee(walker, frame, &code);
        }
        const SeamFunction function = python_code_function(&code);
        if (walker->walk->is_late) {
            confirm_call(walker, frame, &code, function);
        }
        walker->function = function;
        walker->position = python_locate(&code, walker->function, frame->instruction);
    }
    walker->frame = *frame;
    seam_walk_push(walker->walk, walker->host, walker->function, walker->position.line,
                   walker->position.offset);
}

/*
 * `throw` links each generator that it passes through into the stack, but no interpreter runs
 * those. They go in the innermost of CPython's own frames, inside whatever C has called `throw`.
 */
static void push_delegators(Walker *walker, Activation *activation) {
    const size_t host = walker->host;
    Frame frame;
    walker->host = walker->inner < host ? walker->inner : host;
    while (walker->host < host && !vm_has_code(walker->vm, walker->walk->native[walker->host].pc)) {
        walker->host++;
    }
    for (; activation->count > 1 && python_frame_read(walker->vm, activation->frame, &frame) &&
           python_frame_is_delegating(walker->vm, &frame);
         activation->count--) {
        push_frame(walker, &frame, false);
        activation->frame = frame.previous;
    }
    walker->host = host;
}

static void push_activation(Walker *walker, Activation *activation) {
    const bool is_in_c =
        python_pass_traces(walker->vm, walker->walk, walker->inner, walker->host) > walker->inner ||
        (walker->walk->is_late && walker->inner > 0);
    if (is_in_c) {
        push_delegators(walker, activation);
    }
    Frame frame = {.previous = activation->frame};
    for (size_t i = 0;
         i < activation->count && python_frame_read(walker->vm, frame.previous, &frame); i++) {
        push_frame(walker, &frame, i == 0 && is_in_c);
    }
    if (!activation->is_whole) {
        push_unreadable(walker->walk, walker->host);
    }
}

/* An interpreter has no profile function for a moment as it starts. */
static void check_profile_function(const Vm *vm, uintptr_t state) {
    enum { LONGEST_START = 10 };

    uintptr_t function = 0;
    if (READ(vm->memory, state + vm->python->layout.thread_profile_function, &function) &&
        function != vm->python->profile_function &&
        (function || ++vm->python->unhooked_samples > LONGEST_START)) {
        warn_once(&vm->python->has_warned_of_counts,
                  "Python's call counts are too low: the program set a profile function of its "
                  "own, or gave a thread a second thread state.");
    }
}

/* Returns the first native frame that is outside all its Python frames. */
static size_t push_state(const Vm *vm, SeamWalk *walk, uintptr_t state) {
    Walker walker = {.walk = walk, .vm = vm, .state = state};
    ActivationCursor cursor = python_first_activation(vm, state);
    Activation activation;
    LoopCheck loop = {0};
    size_t outside = 0;
    for (size_t i = 0; python_next_activation(vm, &cursor, &activation); i++) {
        if (is_looping(&loop, cursor.next)) {
            push_unreadable(walk, walker.host);
            return walk->native_count;
        }
        if (vm->python->profile_function && i == 0) {
            check_profile_function(vm, state);
        }
        if (activation.record) {
            walker.host = find_host(&walker, activation.record);
        }
        /* The interpreter links a record a few instructions before it has filled it in. */
        const bool is_starting = !walk->is_late && i == 0 && walker.host == 0 &&
                                 activation.record && !activation.is_whole;
        if (!is_starting) {
            push_activation(&walker, &activation);
        }
        walker.inner = walker.host + 1;
        outside = activation.count > 0 ? walker.inner : outside;
    }
    return outside;
}

/*
 * A greenlet runs where it was started on the thread's stack, and the frames further out are copied
 * away and overwritten. Its Python frames are only its own, so the extension is outside them all.
 */
static void end_at_greenlet(const Python *python, SeamWalk *walk, size_t outside) {
    for (size_t i = outside; python->greenlet_start && i < walk->native_count; i++) {
        if (walk->native[i].pc - python->greenlet_start <
            python->greenlet_end - python->greenlet_start) {
            seam_walk_end(walk, outside > 0 ? outside - 1 : i);
            return;
        }
    }
}

/* Python's locks are semaphores. It waits on a condition only to take the GIL, or to hand it on. */
static void push_wait_for_gil(const Vm *vm, SeamWalk *walk) {
    const uintptr_t *waits = vm->python->condition_waits;
    for (size_t i = 1; i < walk->native_count && i < MAX_WAIT_DEPTH; i++) {
        const uintptr_t callee = walk->native[i - 1].function;
        if (callee && (callee == waits[0] || callee == waits[1]) &&
            vm_has_code(vm, walk->native[i].pc)) {
            const SeamFunctionInfo info = {
                .size = sizeof info, .name = "(waiting for the GIL)", .native = walk->native[i].pc};
            seam_walk_push(walk, i, CACHED(KEY(waits[0]), seam_function_define(&info)), 0,
                           SEAM_NO_OFFSET);
            return;
        }
    }
}

void python_walk(SeamWalk *walk, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    uintptr_t states[MAX_INTERPRETERS];
    const size_t count = python_find_states(vm, walk, states, MAX_INTERPRETERS);
    if (count > 0) {
        python_fold_trampolines(vm, walk);
        push_wait_for_gil(vm, walk);
    }
    size_t outside = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t end = push_state(vm, walk, states[i]);
        outside = end > outside ? end : outside;
    }
    end_at_greenlet(vm->python, walk, outside);
}
