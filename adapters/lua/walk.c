/*
 * Pairs Lua's call records with native frames, going outward. Each native frame of the interpreter
 * says which thread it runs, so coroutines, whoever resumed them, and any number of states need no
 * bookkeeping in the program.
 */
#include "build.h"
#include "define.h"
#include "objects.h"

enum {
    MAX_CALLS = 1000000, /* LUAI_MAXSTACK: a longer chain has a loop in it */
    MAX_PARKED = 8,
    MAX_C_CALLS_BETWEEN = 8,
};

/* How far one thread's calls have been walked. */
typedef struct Position {
    uintptr_t address; /* of the thread; zero for none */
    LuaThread thread;
    bool is_main;
    uintptr_t next_call; /* zero when there are no more */
} Position;

typedef struct Walker {
    const LuaBuild *build;
    SeamWalk *walk;
    const SeamMemory *memory;
    Position at;
    /* Threads whose C functions have called into other threads, which may be met again. */
    Position parked[MAX_PARKED];
    size_t parked_count;
    size_t host; /* no frame may go further in than this native one */
    size_t call_count;
    ChunkCache chunk;
} Walker;

static bool peek_call(Walker *walker, LuaCall *call) {
    return walker->at.next_call && walker->call_count < MAX_CALLS &&
           READ(walker->memory, walker->at.next_call, call) && call->previous;
}

static void pass_call(Walker *walker, const LuaCall *call) {
    walker->at.next_call = call->previous;
    walker->call_count++;
}

/* A returning call has its result where its function was. Any other failure is shown. */
static void push_unreadable(Walker *walker) {
    if (walker->at.next_call != walker->at.thread.call) {
        seam_walk_push(walker->walk, walker->host, 0, 0, SEAM_NO_OFFSET);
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
static void refine_offset(const Walker *walker, const SeamNativeFrame *interpreter,
                          const LuaProto *proto, uint32_t *offset) {
    if (find_offset(proto, place_read(walker->memory, interpreter, walker->build->pc_place),
                    offset)) {
        return;
    }
    for (Place place = 0; place < SEAM_KEPT_REGISTERS; place++) {
        if (find_offset(proto, interpreter->registers[place], offset)) {
            return;
        }
    }
}

/* `interpreter` is given for the one call that a native frame is running just now. */
static void push_lua_call(Walker *walker, const LuaCall *call, const SeamNativeFrame *interpreter) {
    const SeamMemory *memory = walker->memory;
    LuaValue value;
    LuaProto proto;
    uint32_t offset = 0;
    const uintptr_t address =
        call_function(memory, &walker->at.thread, call, &value) ? value_proto(memory, value) : 0;
    if (!proto_read(memory, address, &proto) || !find_offset(&proto, call->saved_pc, &offset)) {
        push_unreadable(walker);
        return;
    }
    if (interpreter) {
        refine_offset(walker, interpreter, &proto, &offset);
    }
    const LuaFunction function = {
        .address = address, .proto = &proto, .thread = &walker->at.thread, .call = call};
    seam_walk_push(walker->walk, walker->host,
                   define_lua_function(memory, &function, &walker->chunk),
                   proto_line(memory, &proto, offset), offset);
}

/* Moves `host` out to the native frame that called `function`, if that is not beyond `limit`. */
static bool find_c_caller(Walker *walker, uintptr_t function, size_t limit) {
    const SeamNativeFrame *frames = walker->walk->native;
    for (size_t i = walker->host; i <= limit; i++) {
        if (build_is_call_site(walker->build, frames[i].pc) ||
            (i > walker->host && frames[i - 1].function == function)) {
            walker->host = i;
            return true;
        }
    }
    return false;
}

static void push_c_call(Walker *walker, const LuaCall *call, size_t limit) {
    LuaValue value;
    const uintptr_t function = call_function(walker->memory, &walker->at.thread, call, &value)
                                   ? value_c_function(walker->memory, value)
                                   : 0;
    if (!function) {
        push_unreadable(walker);
        return;
    }
    /* It has no native frame as it starts and ends, or if it is a pcall that was yielded across. */
    const bool has_frame = find_c_caller(walker, function, limit);
    seam_walk_push(
        walker->walk, walker->host,
        define_c_function(walker->memory, walker->build, walker->at.thread.global, function), 0,
        SEAM_NO_OFFSET);
    if (has_frame && walker->host < limit) {
        walker->host++;
    }
}

/* Pushes C calls up to the thread's next Lua call, or with `to_the_end` all that are left. */
static void push_calls(Walker *walker, size_t limit, bool to_the_end) {
    LuaCall call;
    for (; peek_call(walker, &call); pass_call(walker, &call)) {
        if (call.status & CALL_IS_C) {
            push_c_call(walker, &call, limit);
        } else if (to_the_end) {
            push_lua_call(walker, &call, NULL);
        } else {
            return;
        }
    }
}

static bool enter_thread(Walker *walker, uintptr_t address, size_t limit) {
    Position entered = {.address = address};
    if (address == walker->at.address) {
        return address != 0;
    }
    if (!thread_read(walker->memory, address, &entered.thread, &entered.is_main)) {
        return false;
    }
    entered.next_call = entered.thread.call;
    for (size_t i = 0; i < walker->parked_count; i++) {
        if (walker->parked[i].address == address) {
            entered = walker->parked[i];
        }
    }
    push_calls(walker, limit, false);
    if (walker->at.address && walker->parked_count < MAX_PARKED) {
        walker->parked[walker->parked_count++] = walker->at;
    }
    walker->at = entered;
    return true;
}

/*
 * The thread's innermost record changes a little before the interpreter starts on a call, and a
 * little before it leaves one. Drops a call that has not started. Returns false if this native
 * frame has finished its last call, and so runs none.
 */
static bool align_with_interpreter(Walker *walker, size_t index) {
    const SeamMemory *memory = walker->memory;
    const uintptr_t running =
        place_read(memory, &walker->walk->native[index], walker->build->call_place);
    LuaCall top;
    LuaCall other;
    if (!running || running == walker->at.next_call || !peek_call(walker, &top)) {
        return true;
    }
    if (running == top.next) {
        return !READ(memory, running, &other) || !(other.status & CALL_IS_FRESH);
    }
    if (top.status & CALL_IS_C) {
        return true;
    }
    uintptr_t below = top.previous;
    for (int i = 0; i < MAX_C_CALLS_BETWEEN && below != running && READ(memory, below, &other) &&
                    other.previous && (other.status & CALL_IS_C);
         i++) {
        below = other.previous;
    }
    if (below == running) {
        pass_call(walker, &top);
    }
    return true;
}

static void visit_interpreter(Walker *walker, size_t index) {
    const SeamNativeFrame *frame = &walker->walk->native[index];
    if (!enter_thread(walker, place_read(walker->memory, frame, walker->build->thread_place),
                      index)) {
        return;
    }
    if (walker->at.next_call == walker->at.thread.call && !align_with_interpreter(walker, index)) {
        return;
    }
    push_calls(walker, index, false);
    walker->host = index;
    LuaCall call;
    while (peek_call(walker, &call) && !(call.status & CALL_IS_C)) {
        push_lua_call(walker, &call, frame);
        pass_call(walker, &call);
        frame = NULL;
        if (call.status & CALL_IS_FRESH) {
            break;
        }
    }
    walker->host = index + 1;
}

/* Calls that a coroutine made before it yielded have no native frames. They go in lua_resume. */
static void visit_resume(Walker *walker, size_t index) {
    if (walker->at.address && !walker->at.is_main) {
        push_calls(walker, index, true);
        walker->at = (Position){0};
    }
    walker->host = index + 1;
}

void build_walk(const LuaBuild *build, SeamWalk *walk) {
    const uintptr_t interpreter = build->interpreter;
    if (!interpreter) {
        return;
    }
    Walker walker; /* `parked` is too large to zero at each sample */
    walker.build = build;
    walker.walk = walk;
    walker.memory = walk->memory;
    walker.at = (Position){0};
    walker.parked_count = walker.host = walker.call_count = 0;
    walker.chunk = (ChunkCache){0};
    for (size_t i = 0; i < walk->native_count; i++) {
        const uintptr_t function = walk->native[i].function;
        if (function == interpreter) {
            visit_interpreter(&walker, i);
        } else if (function && function == build->resume) {
            visit_resume(&walker, i);
        }
    }
    push_calls(&walker, walk->native_count - 1, true);
}
