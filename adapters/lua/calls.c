/*
 * Turns Lua's call and return events into seam_enter and seam_leave. Errors, yields and resumes
 * have no events, so each event first finds its place from the call record that it comes with.
 */
#include "calls.h"

#include <stdatomic.h>

#include "define.h"
#include "hook_check.h"
#include "hooked.h"
#include "kit/hooks.h"
#include "kit/warnings.h"

enum {
    MAX_NESTED_THREADS = 32, /* they take room from the stack of every native thread */
    MAX_UNSEEN_CALLS = 8,    /* a message handler can overflow the stack in its turn */
};

/* A Lua thread whose calls are open in this native thread. It may have been freed since. */
typedef struct OpenThread {
    uintptr_t address;
    const LuaBuild *build;
    const LuaCall *innermost; /* the last that we entered and did not leave; only for comparing */
    SeamToken first;
} OpenThread;

typedef struct Counter {
    size_t thread_count;
    OpenThread threads[MAX_NESTED_THREADS]; /* each was resumed or called by the one before */
    ChunkCache chunk;            /* it holds until lua_calls_refresh, which precedes any loading */
    const LuaThread *protecting; /* if the last event was its call of pcall or xpcall */
    uint64_t calls_since_loss;   /* zero until a function has found no room to be defined in */
} Counter;

static THREAD_LOCAL Counter counter;

/* ---- Calls ---- */

static const LuaCall *caller_of(const LuaCall *call) {
    return (const LuaCall *)call->previous;
}

/* Calls nest without limit, so each keeps its callee's token in bytes that Lua has no use for. */
static SeamToken *callee_token(const LuaCall *call) {
    return (SeamToken *)(call->function + SLOT_PADDING);
}

static SeamFunction define_call(const LuaBuild *build, const LuaThread *thread,
                                const LuaCall *call) {
    const LuaValue *value = (const LuaValue *)call->function;
    if (call->status & CALL_IS_C) {
        const uintptr_t function = value_c_function(&own_memory, *value);
        return function ? lua_define_c_function(&own_memory, build, thread->global, function) : 0;
    }
    const uintptr_t proto = ((const LuaClosure *)value->value)->code;
    const LuaFunction function = {
        .address = proto, .proto = (const LuaProto *)proto, .thread = thread, .call = call};
    if (!build->sees_protected_calls) {
        counter.chunk = (ChunkCache){0};
    }
    return define_lua_function(&own_memory, &function, &counter.chunk);
}

/* The warning finds no room at first either, so it is sent again at ever longer intervals. */
__attribute__((cold, noinline)) static void warn_of_loss(void) {
    counter.calls_since_loss++;
    if ((counter.calls_since_loss & (counter.calls_since_loss - 1)) == 0) {
        seam_warn("Lua's call counts are too low: Seam fell behind, and missed some functions.");
    }
}

__attribute__((noinline)) static void enter_call(OpenThread *open, const LuaCall *call,
                                                 unsigned flags) {
    const SeamFunction function = define_call(open->build, (const LuaThread *)open->address, call);
    if (!function || counter.calls_since_loss > 0) {
        warn_of_loss();
    }
    *callee_token(caller_of(call)) = seam_enter(function, SEAM_WALKED | flags);
    open->innermost = call;
}

/* Opens the calls that follow the innermost, up to `last`, without counting them. */
static void catch_up(OpenThread *open, const LuaCall *last) {
    while (open->innermost != last) {
        enter_call(open, (const LuaCall *)open->innermost->next, SEAM_UNCOUNTED);
    }
}

/* A call that overflows the stack has no event, but is the caller of the message handler. */
static bool is_unseen(const OpenThread *open, const LuaCall *call) {
    for (int i = 0; i < MAX_UNSEEN_CALLS && call; i++) {
        call = caller_of(call);
        if (call == open->innermost) {
            return true;
        }
    }
    return false;
}

/* Makes `call` the innermost that is open. */
static void return_to(OpenThread *open, const LuaCall *call) {
    if (open->innermost == call) {
        return;
    }
    if ((uintptr_t)open->innermost != call->next && is_unseen(open, call)) {
        catch_up(open, call);
        return;
    }
    seam_leave(*callee_token(call));
    open->innermost = call;
}

/* ---- Threads ---- */

static void keep_threads(size_t count) {
    if (count < counter.thread_count) {
        seam_leave(counter.threads[count].first);
        counter.thread_count = count;
    }
}

static bool is_running(const SeamMemory *memory, uintptr_t address) {
    LuaThread thread;
    LuaCall call;
    return READ(memory, address, &thread) && thread.type == TYPE_THREAD &&
           thread.status == THREAD_RUNNABLE && READ(memory, thread.call, &call) && call.previous;
}

void lua_calls_refresh(const SeamMemory *memory) {
    counter.chunk = (ChunkCache){0};
    while (counter.thread_count > 0 &&
           !is_running(memory, counter.threads[counter.thread_count - 1].address)) {
        keep_threads(counter.thread_count - 1);
    }
}

static void refresh_here(SeamWalk *walk, void *unused) {
    (void)unused;
    lua_calls_refresh(walk->memory);
}

/* Puts a thread under the one that runs it, with the calls up to `last` that it had made before. */
static OpenThread *open_thread(const LuaBuild *build, uintptr_t address, const LuaCall *last) {
    static atomic_bool has_warned;
    if (!build->sees_protected_calls) {
        seam_walk_here(refresh_here, NULL);
    }
    if (counter.thread_count == MAX_NESTED_THREADS) {
        warn_once(&has_warned, "Lua's coroutines nest more than 32 deep. Each function's count is "
                               "exact, but the deeper ones may be counted under the wrong caller.");
        keep_threads(MAX_NESTED_THREADS - 1);
    }
    const LuaCall *call = last;
    while (call->previous) {
        call = caller_of(call);
    }
    OpenThread *open = &counter.threads[counter.thread_count++];
    *open =
        (OpenThread){.address = address, .build = build, .innermost = call, .first = seam_mark()};
    catch_up(open, last);
    return open;
}

/* Makes a thread the innermost that is open. Those that it had resumed have stopped. */
static OpenThread *switch_to(const LuaBuild *build, uintptr_t address, const LuaCall *last) {
    for (size_t count = counter.thread_count; count > 0; count--) {
        if (counter.threads[count - 1].address == address) {
            keep_threads(count);
            return &counter.threads[count - 1];
        }
    }
    return open_thread(build, address, last);
}

/* ---- Standard functions that need care ---- */

/*
 * With good arguments nothing can fail between such a call and the next event or protected call,
 * so the thread cannot be freed before then.
 */
static bool is_good_pcall(const LuaBuild *build, const LuaThread *thread, const LuaCall *call) {
    const LuaValue *slots = (const LuaValue *)call->function;
    const ptrdiff_t argument_count = (const LuaValue *)thread->top - slots - 1;
    return (slots[0].value == build->pcall && argument_count >= 1) ||
           (slots[0].value == build->xpcall && argument_count >= 2 &&
            (slots[2].tag & TAG_BASIC_TYPE) == TYPE_LUA_CLOSURE);
}

bool lua_calls_take_pcall(void) {
    const LuaThread *thread = counter.protecting;
    counter.protecting = NULL;
    return thread && thread->allows_hook;
}

/* Scripts pass what debug.gethook returns to debug.sethook, which refuses "external hook". */
static void hide_hook(LuaBuild *build, const LuaThread *thread, const LuaCall *call) {
    enum { RESULT_COUNT = 3 };
    const LuaValue *argument = (const LuaValue *)call->function + 1;
    LuaValue *results = (LuaValue *)thread->top - RESULT_COUNT;
    const uintptr_t subject =
        argument->tag == (TYPE_THREAD | TAG_COLLECTABLE) ? argument->value : (uintptr_t)thread;
    if (lua_check_hook(&own_memory, build, subject)) {
        for (int i = 0; i < RESULT_COUNT; i++) {
            results[i].tag = TYPE_NIL;
        }
    }
}

static void watch_c_function(LuaBuild *build, const LuaThread *thread, const LuaEvent *event) {
    const uintptr_t function = ((const LuaValue *)event->call->function)->value;
    if (function == build->debug_sethook) {
        lua_warn_of_lost_hook(build);
    } else if (function == build->debug_gethook && event->kind == EVENT_RETURN) {
        hide_hook(build, thread, event->call);
    } else if (build->sees_protected_calls && event->kind == EVENT_CALL &&
               is_good_pcall(build, thread, event->call)) {
        counter.protecting = thread;
    }
}

/* ---- Events ---- */

__attribute__((noinline)) static void handle_event(LuaBuild *build, lua_State *state,
                                                   const LuaEvent *event) {
    if (!build) {
        lua_warn_of_lost_hook(lua_hooked->builds);
        return;
    }
    const LuaCall *caller = caller_of(event->call);
    OpenThread *open = switch_to(build, (uintptr_t)state, caller);
    return_to(open, caller); /* which leaves a call that returns, or ends in a tail call */
    if (event->kind == EVENT_CALL || event->kind == EVENT_TAIL_CALL) {
        enter_call(open, event->call, 0);
    } else if (!caller->previous) {
        counter.thread_count--;
    }
    counter.protecting = NULL;
    if (event->call->status & CALL_IS_C) {
        watch_c_function(build, (const LuaThread *)state, event);
    }
}

/* Most events are a Lua function's plain call or return, in the thread that had the last event. */
void lua_count_event(lua_State *state, const LuaEvent *event) {
    const LuaCall *call = event->call;
    const LuaCall *caller = caller_of(call);
    OpenThread *open = &counter.threads[counter.thread_count ? counter.thread_count - 1 : 0];
    const bool is_plain = counter.thread_count > 0 && open->address == (uintptr_t)state &&
                          !(call->status & CALL_IS_C) && !counter.protecting;
    if (is_plain && event->kind == EVENT_RETURN && open->innermost == call && caller->previous) {
        open->innermost = caller;
        seam_leave(*callee_token(caller));
    } else if (is_plain && event->kind == EVENT_CALL && open->innermost == caller) {
        enter_call(open, call, 0);
    } else {
        handle_event(lua_build_at((uintptr_t)__builtin_return_address(0)), state, event);
    }
}
