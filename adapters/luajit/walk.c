/*
 * Pairs Lua frames with native ones, going outward. Each Entry says which thread it runs, and runs
 * that thread's frames down to the next one that C called. So coroutines, callbacks and any number
 * of states need no bookkeeping in the program.
 */
#include "walk.h"
#include "define.h"
#include "inspect.h"
#include "kit/hosts.h"
#include "measures.h"
#include "trace.h"

enum { CACHED_PLACES = 8 };

typedef struct Place {
    uintptr_t instruction;
    SeamFunction function;
    uint32_t line;
    uint32_t offset;
} Place;

typedef struct Walker {
    Build *build;
    SeamWalk *walk;
    Interrupted interrupted;
    Place places[CACHED_PLACES]; /* recursion meets a few instructions again and again */
} Walker;

static bool find_place(const Stack *stack, Frame frame, Place *place) {
    Code code;
    Closure closure;
    *place = (Place){.instruction = frame.instruction, .offset = SEAM_NO_OFFSET};
    if (luajit_frame_code(stack, frame, &code)) {
        place->function = luajit_define_code(stack, frame, &code);
        if (frame.instruction && code.proto.line != LINE_OF_BUILTIN) {
            place->offset = code_offset(&code, frame.instruction);
            place->line = luajit_line(stack->vm.memory, &code.proto, place->offset);
            luajit_list(&stack->vm, &code, place->function, place->offset);
        }
        return true;
    }
    if (luajit_frame_closure(stack, frame.base, &closure) && closure.kind != KIND_LUA) {
        place->function = luajit_define_native(&stack->vm, &closure);
        return true;
    }
    return frame.instruction != 0;
}

static void push_frame(Walker *walker, const Stack *stack, Frame frame, size_t host) {
    Place *place = &walker->places[frame.instruction / sizeof(Instruction) % CACHED_PLACES];
    if ((frame.instruction && place->instruction == frame.instruction) ||
        find_place(stack, frame, place)) {
        seam_walk_push(walker->walk, host, place->function, place->line, place->offset);
    }
}

/* Returns the base of the first frame that is left. */
static uintptr_t push_frames(Walker *walker, const Stack *stack, Frame frame, size_t host,
                             bool to_the_bottom) {
    while (frame.base > stack->bottom) {
        push_frame(walker, stack, frame, host);
        const Caller caller = luajit_leave_frame(stack, &frame);
        if (caller == CALLER_UNREADABLE) {
            push_unreadable(walker->walk, host);
        } else if (caller == CALLER_IN_C && !to_the_bottom) {
            break;
        }
    }
    return frame.base;
}

static void add_instruction(const Stack *stack, Frame *frame, uintptr_t instruction) {
    if (!frame->instruction && luajit_frame_agrees(stack, (Frame){frame->base, instruction})) {
        frame->instruction = instruction;
    }
}

/* An exit first restores the interpreter's state, and may then collect or start a side trace. */
static Frame find_exiting(const Stack *stack, const Entry *entry, const Thread *thread) {
    const uintptr_t base = global_word(&stack->vm, stack->vm.build->trace_base);
    Frame frame = {.base = base ? base : thread->base};
    if (!base && global_state(&stack->vm) != VM_STATE_EXITING) {
        add_instruction(stack, &frame, entry->saved_pc);
    }
    return frame;
}

/* The innermost frame that is left in the Entry's thread. Returns whether the Entry runs it. */
static bool find_frame(Walker *walker, size_t index, Stack *stack, const Entry *entry,
                       const Thread *thread, Frame *frame) {
    const SeamNativeFrame *native = &walker->walk->native[index];
    const uintptr_t *interrupted = interrupted_find(&walker->interrupted, entry->thread);
    const uintptr_t pc = seam_walk_register(walker->walk, index, KEPT_RBX);
    bool is_running = true;
    if (interrupted) {
        *frame = (Frame){.base = *interrupted};
        add_instruction(stack, frame, instruction_before(pc));
    } else if (!native->function) {
        *frame = luajit_compiled_frame(stack, native->pc);
    } else if (native[1].sp - native->sp > sizeof *entry) {
        *frame = find_exiting(stack, entry, thread);
    } else {
        is_running = luajit_interpreted_frame(stack, walker->walk, index, thread, frame);
    }
    if (native->function &&
        (interrupted || !pc)) { /* it saves its pc before C can block or call back */
        add_instruction(stack, frame, instruction_before(entry->saved_pc));
    }
    return is_running;
}

static void visit(Walker *walker, size_t index) {
    const SeamWalk *walk = walker->walk;
    const SeamNativeFrame *native = &walk->native[index];
    const uintptr_t address = native[1].sp - sizeof(Entry);
    Entry entry;
    Thread thread;
    if (address < native->sp || !luajit_read_entry(walk->memory, address, &entry, &thread) ||
        entry.result_count < 0) {
        return;
    }
    Stack stack = {.vm = {walker->build, walk->memory, thread.global},
                   .bottom = thread.stack + AT_FUNCTION,
                   .end = thread.stack_end};
    const bool is_trace = !native->function;
    Frame frame;
    if (is_trace && !global_word(&stack.vm, walker->build->trace_base)) {
        return;
    }
    if (find_frame(walker, index, &stack, &entry, &thread, &frame)) {
        /* A trace's native frame goes inside the functions that it runs, to give them its layer. */
        frame.base = push_frames(walker, &stack, frame, index + is_trace, !entry.previous);
    }
    if (entry.previous) {
        interrupted_put(&walker->interrupted, entry.thread, frame.base);
    }
    if (walk->weight > 0) { /* an allocation is spared the read of the clock */
        luajit_measure(walker->build, &stack.vm);
    }
}

/* The interpreter is not known yet, but any frame that is an Entry leads to a state. */
static void inspect_any_state(Build *build, const SeamWalk *walk) {
    for (size_t i = 0; !build->interpreter && i + 1 < walk->native_count; i++) {
        Entry entry;
        Thread thread;
        if (luajit_read_entry(walk->memory, walk->native[i + 1].sp - sizeof entry, &entry,
                              &thread)) {
            luajit_inspect_state(build, walk->memory, thread.global);
        }
    }
}

void luajit_walk(SeamWalk *walk, void *context) {
    Walker walker = {.build = context, .walk = walk};
    if (walker.build->is_unhooked) {
        inspect_any_state(walker.build, walk);
    }
    const uintptr_t interpreter = walker.build->interpreter;
    for (size_t i = 0; interpreter && i + 1 < walk->native_count; i++) {
        if (walk->native[i].function == interpreter || !walk->native[i].function) {
            visit(&walker, i);
        }
    }
}
