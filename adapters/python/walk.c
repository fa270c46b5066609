/* Puts each run of Python frames under the native frame that holds its record. */
#include "walk.h"

#include <stdatomic.h>

#include "builtins.h"
#include "callees.h"
#include "frames.h"
#include "generated.h"
#include "listing.h"

enum {
    MAX_INTERPRETERS = 8, /* that one thread has used */
    MAX_RUNS = 1 << 18,   /* more than a C stack holds: a longer chain has a loop in it */
    MAX_WAIT_DEPTH = 6,   /* libc's frames under a wait */
};

typedef struct Walker {
    SeamWalk *walk;
    const SeamMemory *memory;
    uintptr_t state;
    size_t inner; /* the first native frame that is outside the last run */
    size_t host;
    /* The last frame that was pushed, which recursion repeats. */
    Frame frame;
    SeamFunction function;
    SeamPosition position;
} Walker;

/* A signal handler may be on another stack, so addresses rise only from neighbour to neighbour. */
static size_t find_host(const SeamWalk *walk, size_t from, uintptr_t record) {
    const SeamNativeFrame *frames = walk->native;
    size_t host = from;
    if (walk->thread && record < frames[0].sp) {
        return host; /* from outside, this run has begun since the sample */
    }
    while (host + 1 < walk->native_count &&
           !(frames[host].sp <= record && record < frames[host + 1].sp)) {
        host++;
    }
    const bool is_unreached = host + 1 == walk->native_count && !python_has(frames[host].pc);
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

static void push_unreadable(const Walker *walker) {
    seam_walk_push(walker->walk, walker->host, 0, 0, SEAM_NO_OFFSET);
}

static size_t unit_of(const Code *code, uintptr_t instruction) {
    return instruction + CODE_UNIT == code->units ? 0 : (instruction - code->units) / CODE_UNIT;
}

static SeamPosition locate(const Code *code, SeamFunction function, uintptr_t instruction) {
    const size_t unit = unit_of(code, instruction);
    return unit < code->unit_count ? listing_locate(code, function, unit)
                                   : (SeamPosition){.offset = SEAM_NO_OFFSET};
}

static void push_returning(const Walker *walker, const Frame *caller, uintptr_t end) {
    Frame frame;
    Code code;
    if (frame_read_returning(walker->memory, walker->state, caller->address, end, &frame) &&
        code_read(walker->memory, frame.code, &code) && !code_is_trampoline(&code)) {
        const SeamFunction function = code_function(&code);
        const SeamPosition position = locate(&code, function, frame.instruction);
        seam_walk_push(walker->walk, walker->host, function, position.line, position.offset);
    }
}

/*
 * From outside, Python cannot be asked how deep its stack of values is. The callee is then the
 * builtin there whose C function is running, and the outermost if there are several.
 */
static uintptr_t find_running_builtin(const Walker *walker, uintptr_t stack, size_t depth) {
    enum { MOST_SLOTS = 64 };
    for (size_t caller = walker->host; caller > walker->inner; caller--) {
        for (size_t slot = 0; slot < depth && slot < MOST_SLOTS; slot++) {
            const uintptr_t value = untagged(word_at(walker->memory, stack + slot * sizeof stack));
            Builtin builtin;
            if (builtin_read(walker->memory, value, &builtin) &&
                builtin.function == walker->walk->native[caller - 1].function) {
                return value;
            }
        }
    }
    return 0;
}

/* What the innermost frame of a run is doing in C. */
static void push_callee(const Walker *walker, const Frame *frame, const Code *code) {
    const uintptr_t stack =
        frame->address + python.layout.frame_slots + code->sizes.variables * sizeof stack;
    const uintptr_t callee = walker->walk->thread
                                 ? find_running_builtin(walker, stack, code->sizes.stack)
                                 : callee_find(code, unit_of(code, frame->instruction), stack);
    Builtin builtin;
    if (callee && builtin_read(walker->memory, callee, &builtin)) {
        seam_walk_push(walker->walk, find_caller(walker, builtin.function),
                       builtin_function(walker->memory, &builtin), 0, SEAM_NO_OFFSET);
    } else {
        push_returning(walker, frame, stack + code->sizes.stack * sizeof stack);
    }
}

static void push_frame(Walker *walker, const Frame *frame, bool is_in_c) {
    if (is_in_c || frame->code != walker->frame.code ||
        frame->instruction != walker->frame.instruction) {
        Code code;
        if (!code_read(walker->memory, frame->code, &code)) {
            push_unreadable(walker);
            return;
        }
        if (code_is_trampoline(&code)) {
            return;
        }
        if (is_in_c) {
            push_callee(walker, frame, &code);
        }
        walker->frame = *frame;
        walker->function = code_function(&code);
        walker->position = locate(&code, walker->function, frame->instruction);
    }
    seam_walk_push(walker->walk, walker->host, walker->function, walker->position.line,
                   walker->position.offset);
}

/*
 * `throw` links each generator that it passes through into the stack, but no interpreter runs
 * those. They go in the innermost of CPython's own frames, inside whatever C has called `throw`.
 */
static void push_delegators(Walker *walker, Run *run) {
    const size_t host = walker->host;
    Frame frame;
    walker->host = walker->inner < host ? walker->inner : host;
    while (walker->host < host && !python_has(walker->walk->native[walker->host].pc)) {
        walker->host++;
    }
    for (; run->count > 1 && frame_read(walker->memory, run->frame, &frame) &&
           frame_is_delegating(walker->memory, &frame);
         run->count--) {
        push_frame(walker, &frame, false);
        run->frame = frame.previous;
    }
    walker->host = host;
}

static void push_run(Walker *walker, Run *run) {
    const bool is_in_c =
        generated_pass_traces(walker->walk, walker->inner, walker->host) > walker->inner;
    if (is_in_c) {
        push_delegators(walker, run);
    }
    Frame frame = {.previous = run->frame};
    for (size_t i = 0; i < run->count && frame_read(walker->memory, frame.previous, &frame); i++) {
        push_frame(walker, &frame, i == 0 && is_in_c);
    }
    if (!run->is_whole) {
        push_unreadable(walker);
    }
}

/* An interpreter has no profile function for a moment as it starts. */
static void check_profile_function(const SeamMemory *memory, uintptr_t state) {
    enum { LONGEST_START = 10 };
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    uintptr_t function = 0;
    if (READ(memory, state + THREAD_PROFILE_FUNCTION, &function) &&
        function != python.profile_function &&
        (function || ++python.unhooked_samples > LONGEST_START) &&
        !atomic_flag_test_and_set(&has_warned)) {
        seam_warn("Python's call counts are too low: the program set a profile function of its "
                  "own, or gave a thread a second thread state.");
    }
}

static void push_state(SeamWalk *walk, uintptr_t state) {
    Walker walker = {.walk = walk, .memory = walk->memory, .state = state};
    uintptr_t cursor = runs_first(walk->memory, state);
    Run run;
    for (size_t i = 0; i < MAX_RUNS && runs_next(walk->memory, &cursor, &run); i++) {
        if (python.profile_function && i == 0) {
            check_profile_function(walk->memory, state);
        }
        if (run.record) {
            walker.host = find_host(walk, walker.host, run.record);
        }
        /* The interpreter links a record a few instructions before it has filled it in. */
        const bool is_starting = i == 0 && walker.host == 0 && run.record && !run.is_whole;
        if (!is_starting) {
            push_run(&walker, &run);
        }
        walker.inner = walker.host + 1;
    }
}

/* Python's locks are semaphores. It waits on a condition only to take the GIL, or to hand it on. */
static void push_wait_for_gil(SeamWalk *walk) {
    const uint64_t key = seam_key_add(0, python.condition_waits[0]);
    for (size_t i = 1; i < walk->native_count && i < MAX_WAIT_DEPTH; i++) {
        const uintptr_t callee = walk->native[i - 1].function;
        if (callee &&
            (callee == python.condition_waits[0] || callee == python.condition_waits[1]) &&
            python_has(walk->native[i].pc)) {
            SeamFunction waiting = seam_recall(key);
            if (!waiting) {
                waiting = seam_function_define(&(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo),
                                                                   .name = "(waiting for the GIL)",
                                                                   .native = walk->native[i].pc});
                seam_remember(key, waiting);
            }
            seam_walk_push(walk, i, waiting, 0, SEAM_NO_OFFSET);
            return;
        }
    }
}

void python_walk(SeamWalk *walk, void *context) {
    (void)context;
    uintptr_t states[MAX_INTERPRETERS];
    const size_t count = runs_find_states(walk, states, MAX_INTERPRETERS);
    if (count > 0) {
        generated_fold_trampolines(walk);
        push_wait_for_gil(walk);
    }
    for (size_t i = 0; i < count; i++) {
        push_state(walk, states[i]);
    }
}
