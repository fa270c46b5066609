/*
 * Each call from C into a script makes one native frame of the interpreter, which is the host of
 * all script frames up to the next such call. Both kinds are counted, and then paired.
 */
#include "walk.h"

#include "frames.h"
#include "kit/cache.h"
#include "kit/hosts.h"
#include "kit/modules.h"
#include "listing.h"
#include "recognize.h"
#include "unwind.h"

enum {
    MOST_DELEGATORS = 128,
    LARGEST_STACK = 8 << 20,
};

typedef struct Walker {
    const Vm *vm;
    SeamWalk *walk;
    size_t innermost_host; /* whose registers tell what is running; or `native_count` */
    size_t host;
    size_t inner;       /* the host of the last frame that was pushed */
    size_t unhosted;    /* entries into the interpreter that have no native frame, and come first */
    bool is_innermost;  /* nothing has been pushed */
    uintptr_t function; /* the last that was defined, which recursion repeats */
    SeamFunction handle;
} Walker;

/* ---- Hosts ---- */

static bool is_host(const Php *php, const SeamNativeFrame *frame) {
    return frame->function ? frame->function == php->execute || frame->function == php->execute_cold
                           : php_is_generated(frame);
}

static size_t next_host(const Php *php, const SeamWalk *walk, size_t from) {
    while (from < walk->native_count && !is_host(php, &walk->native[from])) {
        from++;
    }
    return from;
}

static size_t count_hosts(const Php *php, const SeamWalk *walk) {
    size_t count = 0;
    for (size_t i = 0; i < walk->native_count; i++) {
        count += is_host(php, &walk->native[i]);
    }
    return count;
}

/* The cold part has no symbol in a stripped PHP, but it has the same callers as the rest. */
static void look_for_cold_part(Php *php, const SeamWalk *walk) {
    for (size_t i = 0; !php->execute_cold && i + 1 < walk->native_count; i++) {
        const uintptr_t function = walk->native[i].function;
        const uint64_t call_site = KEY(php->execute, walk->native[i + 1].pc);
        if (function == php->execute) {
            CACHED(call_site, true);
        } else if (engine_has_code(php, function) && seam_recall(call_site)) {
            php->execute_cold = function;
            mark_function(function, SEAM_LAYER_SCRIPT);
        }
    }
}

static size_t count_entries(const Vm *vm, uintptr_t innermost) {
    size_t count = 0;
    for (Call call = {.frame.caller = innermost};
         php_call_next(vm, &call) && call.kind != CALL_FIBER_START;) {
        count += call_enters_interpreter(&call);
        call_prefetch(&call);
    }
    return count;
}

/* The frame that a host is running, by its register; or zero. */
static uintptr_t frame_in_host(const SeamWalk *walk, size_t host) {
    return walk->is_late ? 0 : seam_walk_register(walk, host, REGISTER_FRAME);
}

/*
 * A function is unlinked before it frees its variables, which can run destructors and the
 * collector. Returns the frame of such a callee of `linked` if the host has one, and else `linked`.
 */
static uintptr_t include_returning(const Walker *walker, size_t host, uintptr_t linked) {
    Call call = {.frame.caller = frame_in_host(walker->walk, host)};
    const bool is_returning = linked && call.frame.caller != linked &&
                              php_call_next(walker->vm, &call) && call.kind == CALL_FUNCTION &&
                              call.frame.caller == linked && !function_is_builtin(&call.function);
    return is_returning ? call.address : linked;
}

/* Whether a host runs that frame, or has called it as a builtin. */
static bool is_host_of(const Walker *walker, size_t host, uintptr_t frame) {
    const uintptr_t running = frame_in_host(walker->walk, host);
    return running && (running == frame ||
                       running == read_word(walker->vm->memory, frame + offsetof(Frame, caller)));
}

/*
 * A script frame is linked before its host exists, and unlinked before its host returns. A larger
 * shortage of hosts, in a stack that is standing still, means that outer native frames are missing.
 */
static void pair_innermost(Walker *walker, uintptr_t innermost) {
    const Php *php = walker->vm->php;
    const SeamWalk *walk = walker->walk;
    const size_t entries = count_entries(walker->vm, innermost);
    size_t hosts = count_hosts(php, walk);
    walker->host = walker->innermost_host;
    for (; hosts > entries && hosts > 1 && !is_host_of(walker, walker->host, innermost); hosts--) {
        walker->host = next_host(php, walk, walker->host + 1);
    }
    if (entries > hosts && (walk->is_late || entries == hosts + 1 || hosts == 0)) {
        walker->unhosted = entries - hosts;
        walker->host = host_within(walk, 0, walker->innermost_host, php->module);
    }
}

/* Moves out of the host that `entry` has entered. Returns the frame that comes next. */
static uintptr_t leave_host(Walker *walker, const Call *entry) {
    size_t next = walker->walk->native_count;
    if (walker->unhosted == 0) {
        next = next_host(walker->vm->php, walker->walk, walker->host + 1);
    } else if (--walker->unhosted == 0) {
        next = walker->innermost_host;
    }
    if (next >= walker->walk->native_count) {
        return entry->frame.caller;
    }
    walker->host = next;
    /* The interpreter's unwind entry omits this register, so the inner host's value may show. */
    const uintptr_t frame = include_returning(walker, next, entry->frame.caller);
    return frame == entry->address ? entry->frame.caller : frame;
}

/* The native frame that has called a builtin's C function, or `native_count`. */
static size_t find_caller(const Walker *walker, uintptr_t handler) {
    const SeamWalk *walk = walker->walk;
    for (size_t i = walker->host; i > walker->inner; i--) {
        if (walk->native[i - 1].function == handler) {
            return i;
        }
    }
    return walk->native_count;
}

/* ---- Frames ---- */

static void push(Walker *walker, size_t host, const Function *function, uintptr_t op) {
    if (function->address != walker->function) {
        walker->function = function->address;
        walker->handle = php_function_define(walker->vm, function);
    }
    SeamPosition position = {.offset = SEAM_NO_OFFSET};
    if (function_has_op(function, op) &&
        READ(walker->vm->memory, op + offsetof(Op, line), &position.line)) {
        position.offset = (op - function->ops) / sizeof(Op);
        php_list(walker->vm, function, walker->handle, position.offset);
    }
    seam_walk_push(walker->walk, host, walker->handle, position.line, position.offset);
    walker->inner = host;
    walker->is_innermost = false;
}

static void push_builtin(Walker *walker, const Function *builtin) {
    const size_t caller = find_caller(walker, builtin->handler);
    push(walker, caller < walker->host ? caller : walker->host, builtin, 0);
}

/* From 8.4 on, some ops call a builtin such as `preg_match` without making a frame for it. */
static void push_frameless_callee(Walker *walker, uintptr_t address, bool is_certain) {
    const Vm *vm = walker->vm;
    Op op;
    if (!vm->php->frameless_functions || !READ(vm->memory, address, &op) ||
        op.code < OP_FIRST_FRAMELESS_CALL || op.code > OP_LAST_FRAMELESS_CALL) {
        return;
    }
    const size_t offset = op.extension * sizeof address;
    const uintptr_t functions = read_word(vm->memory, vm->php->frameless_functions);
    const uintptr_t handlers = read_word(vm->memory, vm->php->frameless_handlers);
    const size_t caller = find_caller(walker, read_word(vm->memory, handlers + offset));
    Function builtin;
    if ((is_certain || caller < walker->walk->native_count) &&
        php_function_read(vm, read_word(vm->memory, functions + offset), &builtin)) {
        push(walker, caller < walker->host ? caller : walker->host, &builtin, 0);
    }
}

/* While an exception looks for its handler, the frame points to an op of the engine's own. */
static uintptr_t find_saved_op(const Vm *vm, const Call *call) {
    const uintptr_t op = function_has_op(&call->function, call->frame.op)
                             ? call->frame.op
                             : read_global(vm, vm->php->layout.globals_throwing_op);
    return function_has_op(&call->function, op) ? op : 0;
}

/* Zero if it is not known. Generated code keeps neither the register nor the frame up to date. */
static uintptr_t find_running_op(const Walker *walker, const Call *call) {
    const SeamWalk *walk = walker->walk;
    const size_t host = walker->innermost_host;
    if (host < walk->native_count && !walk->native[host].function) {
        return 0;
    }
    const uintptr_t op = seam_walk_register(walk, host, REGISTER_OP);
    if (function_has_op(&call->function, op)) {
        return op;
    }
    return walk->is_late ? 0 : find_saved_op(walker->vm, call);
}

static void push_script(Walker *walker, const Call *call) {
    const uintptr_t saved = find_saved_op(walker->vm, call);
    const uintptr_t op = walker->is_innermost ? find_running_op(walker, call) : saved;
    if (op || saved) {
        push_frameless_callee(walker, op ? op : saved, op != 0);
    }
    push(walker, walker->host, &call->function, walker->is_innermost || op ? op : saved);
}

/* Before 8.4, a generator that waits points to the op after its `yield from`. */
__attribute__((noinline)) static void push_delegators(Walker *walker, const Call *placeholder) {
    const Vm *vm = walker->vm;
    uintptr_t frames[MOST_DELEGATORS];
    size_t count = php_call_delegators(vm, placeholder, frames, COUNT(frames));
    if (count > COUNT(frames)) {
        push_function(walker->walk, walker->inner, define_title("(frames cut)", NULL));
        count = COUNT(frames);
    }
    while (count > 0) {
        Call call = {.frame.caller = frames[--count]};
        Op op;
        if (php_call_next(vm, &call) && call.kind == CALL_FUNCTION &&
            READ(vm->memory, call.frame.op, &op)) {
            push(walker, walker->inner, &call.function,
                 call.frame.op - (op.code == OP_YIELD_FROM ? 0 : sizeof op));
        }
    }
}

/* A fiber has a native stack of its own, so its resumer's frames all go at the start of that. */
static void leave_fiber(Walker *walker, const Call *start) {
    const size_t outermost = walker->walk->native_count - 1;
    walker->inner = walker->host = walker->host > outermost ? walker->host : outermost;
    walker->unhosted = 0;
    if (!start->frame.caller) {
        push_unreadable(walker->walk, walker->host); /* it is being suspended or destroyed */
    }
}

static void push_call(Walker *walker, const Call *call) {
    if (call->kind == CALL_FUNCTION && function_is_builtin(&call->function)) {
        push_builtin(walker, &call->function);
    } else if (call->kind == CALL_FUNCTION) {
        push_script(walker, call);
    } else if (call->kind == CALL_DELEGATION) {
        push_delegators(walker, call);
    } else if (call->kind == CALL_FIBER_START) {
        leave_fiber(walker, call);
    } else if (call->kind == CALL_UNREADABLE) {
        push_unreadable(walker->walk, walker->host);
    }
}

/* For a stack with no host. Libraries start threads too, but PHP's own has its jmp_buf. */
static bool is_engines_thread(const Vm *vm, const SeamWalk *walk) {
    return read_global(vm, vm->php->layout.globals_bailout) - walk->native[0].sp < LARGEST_STACK;
}

void php_walk(SeamWalk *walk, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    if (!php_identify(vm) || walk->native_count == 0) {
        return;
    }
    look_for_cold_part(vm->php, walk);
    Walker walker = {.vm = vm,
                     .walk = walk,
                     .innermost_host = next_host(vm->php, walk, 0),
                     .is_innermost = true};
    if (walker.innermost_host == walk->native_count && !is_engines_thread(vm, walk)) {
        return;
    }
    const uintptr_t innermost = include_returning(&walker, walker.innermost_host,
                                                  read_global(vm, vm->php->layout.globals_frame));
    pair_innermost(&walker, innermost);
    for (Call call = {.frame.caller = innermost}; php_call_next(vm, &call);) {
        push_call(&walker, &call);
        if (call_enters_interpreter(&call)) {
            call.frame.caller = leave_host(&walker, &call);
        }
    }
}
