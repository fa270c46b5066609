/*
 * Each time that C runs Ruby code it calls the executor, and flags the first control frame. That
 * frame and those that it calls are one activation. A C method has a control frame too.
 */
#include "walk.h"

#include "generated.h"
#include "kit/cache.h"
#include "kit/hosts.h"
#include "listing.h"

typedef struct Walker {
    SeamWalk *walk;
    const Vm *vm;
    size_t host;     /* of the last frame that was pushed */
    size_t executor; /* the native frame of the activation that is next to end */
    size_t runner;   /* the interpreter or the generated code in it, or else the same */
    size_t unhosted; /* how many of the next activations have no native frame */
    bool is_innermost;
    uint32_t rescue_line; /* for the frame that the rescue clause is part of */
    /* The last Ruby frame, which recursion repeats. */
    Frame frame;
    SeamFunction function;
    SeamPosition position;
} Walker;

/* It calls the interpreter, in some builds through one more function after an exception. */
static void find_executor(const Vm *vm, const SeamWalk *walk) {
    Ruby *ruby = vm->ruby;
    const size_t frame = host_running(walk, 0, walk->native_count, ruby->interpreter);
    if (frame + 2 >= walk->native_count) {
        return;
    }
    const uintptr_t caller = walk->native[frame + 1].function;
    if (caller != ruby->executor && walk->native[frame + 2].function != ruby->executor &&
        vm_has_code(vm, caller)) {
        ruby->executor = caller;
    }
}

static size_t next_executor(const Walker *walker, size_t from) {
    const size_t count = walker->walk->native_count;
    const uintptr_t executor = walker->vm->ruby->executor;
    return executor && from < count ? host_running(walker->walk, from, count, executor) : count;
}

/* The executor or the interpreter may enter generated code through one more function. */
static void go_to_activation(Walker *walker, size_t from) {
    const SeamWalk *walk = walker->walk;
    walker->runner = walker->executor = next_executor(walker, from);
    for (size_t i = walker->executor; i > from && i + 1 >= walker->runner && i < walk->native_count;
         i--) {
        const SeamNativeFrame *callee = &walk->native[i - 1];
        if (is_generated(walker->vm, callee)) {
            ruby_name_generated(walker->vm, callee->pc);
            walker->runner = i - 1;
        } else if (callee->function == walker->vm->ruby->interpreter) {
            walker->runner = i - 1;
        } else if (!vm_has_code(walker->vm, callee->pc)) {
            break;
        }
    }
}

static bool starts_activation(const Frame *frame) {
    return frame_has_bytecode(frame) && frame->environment.flags & FLAG_FINISH;
}

/*
 * An activation's first frame is pushed before its executor is called, and popped before that
 * returns. So one kind may be ahead at the inner end. Any other shortfall is in the native stack.
 */
static void pair_activations(Walker *walker, const Fiber *fiber) {
    const SeamWalk *walk = walker->walk;
    size_t activations = 0;
    size_t executors = 0;
    for (size_t i = 0; i < fiber->depth; i++) {
        const Frame frame = ruby_frame_read(walker->vm, fiber, i);
        activations += starts_activation(&frame);
        frame_prefetch(&frame);
    }
    for (size_t i = 0; (i = next_executor(walker, i)) < walk->native_count; i++) {
        executors++;
    }
    go_to_activation(walker, 0);
    for (size_t i = activations; i < executors; i++) {
        go_to_activation(walker, walker->executor + 1);
    }
    const Frame innermost = ruby_frame_read(walker->vm, fiber, 0);
    if (activations > executors &&
        (walk->is_late || (activations == executors + 1 && starts_activation(&innermost)))) {
        walker->unhosted = activations - executors;
    }
}

/*
 * The native frame that called a C method. One that has ended in a jump has left no frame. If C
 * called it, it then goes inside the nearest library, which is most likely its caller.
 */
static size_t find_caller(const Walker *walker, uintptr_t function, bool is_called_by_ruby) {
    const SeamWalk *walk = walker->walk;
    const size_t end = walker->unhosted ? walker->host : walker->runner;
    size_t host = host_running(walk, walker->host, end, function);
    if (host < end || is_called_by_ruby) {
        return host < end ? host + 1 : end;
    }
    for (host = walker->host; host + 1 < end; host++) {
        if (vm_has_code(walker->vm, walk->native[host].pc) &&
            !vm_has_code(walker->vm, walk->native[host + 1].pc)) {
            return host;
        }
    }
    return end;
}

static void push_c_method(Walker *walker, const Frame *frame, const Frame *caller) {
    const Code code = ruby_frame_code(walker->vm, frame);
    walker->host = find_caller(walker, code.c_function, frame_has_bytecode(caller));
    push_function(walker->walk, walker->host, code.function);
}

/* Generated code stores its pc only before it calls something that may need it. */
static SeamPosition locate_innermost(const Walker *walker, const Frame *frame, const Code *code) {
    const SeamWalk *walk = walker->walk;
    const bool is_hosted = !walker->unhosted && walker->host < walk->native_count;
    const SeamNativeFrame *host = &walk->native[is_hosted ? walker->host : 0];
    if (is_hosted && is_generated(walker->vm, host) && walker->host == 0) {
        return (SeamPosition){.offset = SEAM_NO_OFFSET};
    }
    const bool is_interpreting =
        is_hosted && !walk->is_late && host->function == walker->vm->ruby->interpreter;
    return ruby_locate(walker->vm, code, frame->control.pc, is_interpreting ? host->pc : 0);
}

static bool is_repeat(const Frame *frame, const Frame *last) {
    return frame->control.iseq == last->control.iseq && frame->control.pc == last->control.pc &&
           frame->environment.method == last->environment.method &&
           frame->environment.flags & FLAG_LOCAL;
}

static void push_ruby(Walker *walker, const Frame *frame) {
    walker->host = walker->unhosted ? walker->host : walker->runner;
    if (!is_repeat(frame, &walker->frame)) {
        const Code code = ruby_frame_code(walker->vm, frame);
        walker->function = code.function;
        walker->position = walker->is_innermost
                               ? locate_innermost(walker, frame, &code)
                               : ruby_locate(walker->vm, &code, frame->control.pc, 0);
        walker->frame = walker->is_innermost ? (Frame){0} : *frame;
    }
    const uint32_t rescue_line = walker->rescue_line;
    if (frame->kind == FRAME_RESCUE) {
        walker->rescue_line = rescue_line ? rescue_line : walker->position.line;
        return;
    }
    const SeamPosition position =
        rescue_line ? (SeamPosition){rescue_line, SEAM_NO_OFFSET} : walker->position;
    seam_walk_push(walker->walk, walker->host, walker->function, position.line, position.offset);
    walker->rescue_line = 0;
}

static void push_fiber(Walker *walker, const Fiber *fiber) {
    Frame caller = ruby_frame_read(walker->vm, fiber, 0);
    for (size_t i = 0; i < fiber->depth; i++) {
        const Frame frame = caller;
        caller = ruby_frame_read(walker->vm, fiber, i + 1);
        if (frame.kind == FRAME_C_METHOD) {
            push_c_method(walker, &frame, &caller);
        } else if (frame_has_bytecode(&frame)) {
            push_ruby(walker, &frame);
        } else if (frame.kind == FRAME_UNREADABLE && (i > 0 || walker->walk->is_late)) {
            push_unreadable(walker->walk, walker->host); /* the first may be half built */
        }
        walker->is_innermost = false;
        if (starts_activation(&frame) && walker->unhosted) {
            walker->unhosted--;
        } else if (starts_activation(&frame)) {
            go_to_activation(walker, walker->executor + 1);
        }
    }
}

static void push_wait_for_lock(Walker *walker) {
    SeamWalk *walk = walker->walk;
    const SeamFunctionInfo info = {.size = sizeof info,
                                   .name = "(waiting for the GVL)",
                                   .native = walker->vm->ruby->interpreter};
    walker->host = host_within(walk, 0, walker->runner, walker->vm->ruby->module);
    push_function(walk, walker->host, CACHED(KEY(info.native, 'w'), seam_function_define(&info)));
}

void ruby_walk(SeamWalk *walk, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    Walker walker = {.walk = walk, .vm = vm, .is_innermost = true};
    Fiber fiber;
    if (!ruby_fiber_find_running(vm, walk, &fiber)) {
        return;
    }
    find_executor(vm, walk);
    if (next_executor(&walker, 0) == walk->native_count && !walk->is_late &&
        !ruby_fiber_has_stack(vm, walk, &fiber)) {
        return;
    }
    pair_activations(&walker, &fiber);
    if (!walk->is_late && ruby_thread_awaits_lock(vm, &fiber)) {
        push_wait_for_lock(&walker);
    }
    push_fiber(&walker, &fiber);
    /* The fibers that have resumed this one have native stacks of their own. */
    walker.host = walker.runner = walker.executor = walk->native_count;
    for (LoopCheck loop = {0};
         ruby_fiber_go_to_resumer(vm, &fiber) && !is_looping(&loop, fiber.address);) {
        push_fiber(&walker, &fiber);
    }
}
