/*
 * Pairs Lua's call records with native frames, going outward. Each native frame of the interpreter
 * says which thread it runs, so coroutines, whoever resumed them, and any number of states need no
 * bookkeeping in the program.
 */
#include "walk.h"

#include "coroutines.h"
#include "define.h"
#include "helpers.h"
#include "hook_check.h"
#include "kit/hosts.h"
#include "kit/measures.h"
#include "listing.h"
#include "objects.h"
#include "opcodes.h"
#include "votes.h"

enum {
    MAX_CALLS = 1000000, /* LUAI_MAXSTACK: a longer chain has a loop in it */

    MAX_SPILLS = 32,
    MAX_C_CALLS_BETWEEN = 8,
    MEASURE_INTERVAL = 16000000, /* nanoseconds of samples between two looks at the heap */
    DISTANCE_BITS = 12,          /* of a remembered place; the rest hold its function */
};

/* How far one thread's calls have been walked. */
typedef struct Position {
    uintptr_t address; /* of the thread; zero for none */
    LuaThread thread;
    uintptr_t next_call; /* zero when there are no more */
    LuaCall call;        /* what is at that address */
} Position;

typedef struct Walker {
    LuaBuild *build;
    SeamWalk *walk;
    LuaVm vm;
    Position at;
    Interrupted interrupted;
    size_t host; /* no frame may go further in than this native one */
    size_t call_count;
    bool has_lost_thread; /* a late walk has found a coroutine that has stopped since the sample */
    ChunkCache chunk;
} Walker;

static void go_to_call(Walker *walker, uintptr_t address) {
    Position *at = &walker->at;
    const bool is_call = walker->call_count < MAX_CALLS &&
                         call_read(&walker->vm, &at->thread, address, &at->call) &&
                         at->call.previous;
    at->next_call = is_call ? address : 0;
}

static void pass_call(Walker *walker) {
    walker->call_count++;
    go_to_call(walker, walker->at.call.previous);
}

static bool is_at_lua_call(const Walker *walker) {
    return walker->at.next_call && !walker->at.call.is_c;
}

/* A returning call has its result where its function was. Any other failure is shown. */
static void push_failure(Walker *walker) {
    if (walker->at.next_call != walker->at.thread.call) {
        push_unreadable(walker->walk, walker->host);
    }
}

/* The VM's pc points past the running instruction, or at the first before anything has run. */
static bool find_offset(const LuaProto *proto, uintptr_t pc, uint32_t *offset) {
    const uintptr_t index = (pc - proto->code) / sizeof(LuaInstruction);
    if (index > proto->code_size) {
        return false;
    }
    *offset = index > 0 ? index - 1 : 0;
    return true;
}

/* The interpreter saves its pc only before calls and errors, so a running function's is stale. */
static void refine_offset(const Walker *walker, const LuaProto *proto, uint32_t *offset) {
    if (walker->vm.layout->saves_every_pc ||
        find_offset(proto, place_read(walker->walk, walker->host, walker->build->pc_place),
                    offset)) {
        return;
    }
    for (Place place = 0; place < SEAM_KEPT_REGISTERS; place++) {
        if (find_offset(proto, place_read(walker->walk, walker->host, place), offset)) {
            return;
        }
    }
}

static Effect effect_at(const Walker *walker, const LuaProto *proto, uint32_t offset) {
    return lua_effect_before(&walker->vm, proto->code + (offset + 1) * sizeof(LuaInstruction));
}

/* Arithmetic steps over its metamethod call before it is done. One that is made has a callee. */
static bool is_skipped(const Walker *walker, const LuaProto *proto, uint32_t offset) {
    return walker->host == 0 && offset > 0 && effect_at(walker, proto, offset) == DOES_METAMETHOD;
}

/* The slow part of push_place. */
__attribute__((noinline)) static void push_new_place(Walker *walker, const LuaProto *proto,
                                                     uint32_t offset, uint64_t key) {
    const LuaFunction function = {.build = walker->build,
                                  .proto = proto,
                                  .thread = &walker->at.thread,
                                  .call = &walker->at.call};
    const SeamFunction handle = define_lua_function(&walker->vm, &function, &walker->chunk);
    /* An instruction steps over its extra word before it does its work. */
    const bool is_extra = offset > 0 && effect_at(walker, proto, offset) == DOES_NOTHING;
    offset -= is_extra;
    const uint32_t line = lua_proto_line(&walker->vm, proto, offset);
    lua_list(&walker->vm, proto, handle, offset);
    const uint32_t distance = line - proto->line;
    if (handle && !is_extra && handle >> (32 - DISTANCE_BITS) == 0 &&
        distance >> DISTANCE_BITS == 0) {
        seam_remember(key, handle << DISTANCE_BITS | distance);
    }
    seam_walk_push(walker->walk, walker->host, handle, line, offset);
}

/* One entry remembers both the function and how many lines into it the offset is, if they fit. */
static void push_place(Walker *walker, const LuaProto *proto, uint32_t offset) {
    const uint64_t key =
        seam_key_add(proto_identity(&walker->vm, proto, &walker->chunk), offset + 1);
    const uint32_t known = seam_recall(key);
    if (!known) {
        push_new_place(walker, proto, offset, key);
        return;
    }
    seam_walk_push(walker->walk, walker->host, known >> DISTANCE_BITS,
                   proto->line + known % (1 << DISTANCE_BITS), offset);
}

/* `is_running`: the host is an interpreter frame, and is in the middle of this very call. */
static void push_lua_call(Walker *walker, bool is_running) {
    const LuaCall *call = &walker->at.call;
    const LuaVm *vm = &walker->vm;
    LuaProto proto;
    uint32_t offset = 0;
    if (!proto_read(vm, call_code(vm, &walker->at.thread, call).proto, &proto) ||
        !find_offset(&proto, call->saved_pc, &offset)) {
        push_failure(walker);
        return;
    }
    if (is_running) {
        refine_offset(walker, &proto, &offset);
        offset -= is_skipped(walker, &proto, offset);
    }
    push_place(walker, &proto, offset);
}

/* Moves `host` out to the native frame that called `function`, if that is not beyond `limit`. */
static bool find_c_caller(Walker *walker, uintptr_t function, size_t limit) {
    const SeamNativeFrame *frames = walker->walk->native;
    size_t caller = host_running(walker->walk, walker->host, limit, function) + 1;
    if (caller > limit) { /* it has ended in a tail call */
        for (caller = walker->host;
             caller <= limit && !build_is_call_site(walker->build, frames[caller].pc);) {
            caller++;
        }
    }
    walker->host = caller <= limit ? caller : walker->host;
    return caller <= limit;
}

static void push_c_call(Walker *walker, size_t limit) {
    const uintptr_t function =
        call_code(&walker->vm, &walker->at.thread, &walker->at.call).c_function;
    if (!function) {
        push_failure(walker);
        return;
    }
    /* It has no native frame as it starts and ends, or if it is a pcall that was yielded across. */
    const bool has_frame = find_c_caller(walker, function, limit);
    seam_walk_push(
        walker->walk, walker->host,
        lua_define_c_function(&walker->vm, walker->build, walker->at.thread.global, function), 0,
        SEAM_NO_OFFSET);
    if (has_frame && walker->host < limit) {
        walker->host++;
    }
}

/* Pushes C calls up to the thread's next Lua call, or with `to_the_end` all that are left. */
static void push_calls(Walker *walker, size_t limit, bool to_the_end) {
    for (; walker->at.next_call && (to_the_end || !is_at_lua_call(walker)); pass_call(walker)) {
        if (is_at_lua_call(walker)) {
            push_lua_call(walker, false);
        } else {
            push_c_call(walker, limit);
        }
    }
}

/* Lua has no hook for its collector, but it knows how much memory is in use. */
static void measure_heap(const Walker *walker, uintptr_t global) {
    _Atomic int64_t *until = &walker->build->until_measure;
    const int64_t left = atomic_load_explicit(until, memory_order_relaxed) - walker->walk->weight;
    atomic_store_explicit(until, left < 0 ? MEASURE_INTERVAL : left, memory_order_relaxed);
    const LuaVm *vm = &walker->vm;
    uint64_t total = 0;
    uint64_t debt = 0;
    if (left < 0 && READ(vm->memory, global + vm->layout->global_heap, &total) &&
        READ(vm->memory, global + vm->layout->global_debt, &debt)) {
        measure_gauge("heap bytes", (int64_t)(total + debt * (uint64_t)vm->layout->debt_sign));
    }
}

static bool enter_thread(Walker *walker, uintptr_t address, size_t limit) {
    LuaThread thread;
    if (address == walker->at.address) {
        return address != 0;
    }
    if (!lua_thread_read(&walker->vm, address, &thread)) {
        return false;
    }
    if (walker->call_count == 0) {
        measure_heap(walker, thread.global);
    }
    if (walker->build->hook) {
        lua_check_hook(walker->vm.memory, walker->build, address);
    }
    push_calls(walker, limit, false);
    const uintptr_t *interrupted = interrupted_find(&walker->interrupted, address);
    const uintptr_t next_call = interrupted ? *interrupted : thread.call;
    if (walker->at.address) {
        interrupted_put(&walker->interrupted, walker->at.address, walker->at.next_call);
    }
    walker->at.address = address;
    walker->at.thread = thread;
    go_to_call(walker, next_call);
    return true;
}

/*
 * The thread's innermost record changes a little before the interpreter starts on a call, and a
 * little before it leaves one. Drops a call that has not started. Returns false if this native
 * frame has finished its last call, and so runs none.
 */
static bool align_with_interpreter(Walker *walker, size_t index) {
    const LuaBuild *build = walker->build;
    const LuaThread *thread = &walker->at.thread;
    const LuaCall *top = &walker->at.call;
    /* 5.1's interpreter holds no record, but its pc is what a caller has saved. */
    const bool is_by_pc = build->layout.thread_calls;
    const uintptr_t running =
        place_read(walker->walk, index, is_by_pc ? build->pc_place : build->call_place);
    LuaCall other;
    if (!running || running == (is_by_pc ? top->saved_pc : walker->at.next_call)) {
        return true;
    }
    if (running == top->next) {
        return !call_read(&walker->vm, thread, running, &other) || !other.is_fresh;
    }
    uintptr_t below = top->previous;
    for (int i = 0; !top->is_c && i <= MAX_C_CALLS_BETWEEN &&
                    call_read(&walker->vm, thread, below, &other) && other.previous;
         i++, below = other.previous) {
        if (!other.is_c) {
            if (is_by_pc ? index > 0 && running == other.saved_pc : running == below) {
                pass_call(walker);
            }
            break;
        }
    }
    return true;
}

/*
 * Where it is short of registers, as in making a closure, the interpreter keeps its thread
 * elsewhere for a while. Any other thread in its frame has stopped in a C function, or has no call.
 */
static uintptr_t find_spilled_thread(const Walker *walker, size_t index) {
    const SeamWalk *walk = walker->walk;
    const Place count = count_places(walk, index, SEAM_KEPT_REGISTERS + MAX_SPILLS);
    for (Place place = 0; place < count; place++) {
        const uintptr_t address = place_read(walk, index, place);
        LuaThread thread;
        LuaCall call;
        if (lua_thread_read(&walker->vm, address, &thread) && thread.is_runnable &&
            call_read(&walker->vm, &thread, thread.call, &call) && call.previous && !call.is_c) {
            return address;
        }
    }
    return 0;
}

/*
 * For a late walk, in which other coroutines may be running than the native frames say. Pushes
 * those that the thread has resumed since the sample. Returns false if it has stopped itself.
 */
static bool catch_up(Walker *walker, uintptr_t address, size_t index) {
    LuaResumed resumed;
    const LuaActivity activity = lua_find_resumed(&walker->vm, address, &resumed);
    if (activity == LUA_STOPPED) {
        walker->has_lost_thread = true;
        return false;
    }
    /* C that resumes coroutines by itself does not show which one it has gone on to. */
    const bool is_hidden = walker->has_lost_thread && activity == LUA_IN_C && resumed.count == 0;
    if (is_hidden || resumed.is_torn) {
        push_unreadable(walker->walk, index);
    }
    walker->has_lost_thread = false;
    while (resumed.count > 0 && enter_thread(walker, resumed.threads[--resumed.count], index)) {
        walker->host = index;
        push_calls(walker, index, true);
    }
    return true;
}

/* Where no record says that it is fresh, its caller's instruction does. */
static bool is_in_metamethod(const Walker *walker) {
    if (walker->vm.layout->call_is_fresh || !is_at_lua_call(walker)) {
        return false;
    }
    const Effect effect = lua_effect_before(&walker->vm, walker->at.call.saved_pc);
    return effect != DOES_CALL && effect != DOES_TAIL_CALL;
}

static void visit_interpreter(Walker *walker, size_t index) {
    const uintptr_t thread = place_read(walker->walk, index, walker->build->thread_place);
    if (walker->walk->is_late && walker->call_count == 0 && !catch_up(walker, thread, index)) {
        return;
    }
    if (!enter_thread(walker, thread, index) &&
        !enter_thread(walker, find_spilled_thread(walker, index), index)) {
        return;
    }
    if (walker->at.next_call == walker->at.thread.call && !align_with_interpreter(walker, index)) {
        return;
    }
    if (walker->call_count == 0 && !walker->walk->is_late && is_at_lua_call(walker)) {
        lua_mark_helpers(&walker->vm, walker->build, walker->walk, index, walker->at.address);
    }
    push_calls(walker, index, false);
    walker->host = index;
    /* A frame that has called out to Lua has saved its pc, so only the innermost needs its own. */
    for (bool is_fresh = false; !is_fresh && is_at_lua_call(walker);) {
        push_lua_call(walker, walker->call_count == 0);
        is_fresh = walker->at.call.is_fresh;
        pass_call(walker);
        is_fresh |= is_in_metamethod(walker);
    }
    walker->host = index + 1;
}

/* Calls that a coroutine made before it yielded have no native frames. They go in lua_resume. */
static void visit_resume(Walker *walker, size_t index) {
    if (walker->at.address && !walker->at.thread.is_main) {
        push_calls(walker, index, true);
        walker->at.address = walker->at.next_call = 0;
    }
    walker->host = index + 1;
}

/* With no interpreter on the stack there is no thread to read, but a host may have called these. */
static void push_standard_functions(const LuaVm *vm, const LuaBuild *build, SeamWalk *walk) {
    for (size_t i = 1; i < walk->native_count; i++) {
        const uintptr_t callee = walk->native[i - 1].function;
        if (build_has_code(build, callee) && build_is_call_site(build, walk->native[i].pc)) {
            seam_walk_push(walk, i, lua_define_c_function(vm, build, build->pristine, callee), 0,
                           SEAM_NO_OFFSET);
        }
    }
}

static void walk_build(LuaBuild *build, SeamWalk *walk) {
    const uintptr_t interpreter = build->interpreter;
    if (!interpreter) {
        return;
    }
    Walker walker; /* too large to zero at each sample */
    walker.build = build;
    walker.walk = walk;
    walker.vm = (LuaVm){walk->memory, &build->layout};
    walker.at = (Position){0};
    walker.interrupted.count = walker.host = walker.call_count = 0;
    walker.chunk = (ChunkCache){0};
    walker.has_lost_thread = false;
    const uintptr_t resume = build->resume ? build->resume : interpreter;
    const SeamNativeFrame *const first = walk->native;
    for (const SeamNativeFrame *frame = first, *end = first + walk->native_count; frame < end;
         frame++) {
        if (__builtin_expect(frame->function == interpreter || frame->function == resume, 0)) {
            (frame->function == interpreter ? visit_interpreter
                                            : visit_resume)(&walker, (size_t)(frame - first));
        }
    }
    push_calls(&walker, walk->native_count - 1, true);
    if (walker.has_lost_thread) {
        push_unreadable(walk, walker.host);
    } else if (walker.call_count == 0) {
        push_standard_functions(&walker.vm, build, walk);
    }
}

void lua_walk(SeamWalk *walk, void *context) {
    LuaProcess *process = context;
    for (size_t i = 0; i < MAX_BUILDS && i < process->count; i++) {
        if (process->builds[i].votes.are_taken) {
            lua_vote(&process->builds[i], walk);
        }
        walk_build(&process->builds[i], walk);
    }
}
