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
#include "opcodes.h"

enum {
    MAX_NESTED_THREADS = 32, /* they take room from the stack of every native thread */
    MAX_UNSEEN_CALLS = 8,    /* a message handler can overflow the stack in its turn */
};

/* A Lua thread whose calls are open in this native thread. It may have been freed since. */
typedef struct OpenThread {
    uintptr_t address;
    LuaBuild *build;
    uintptr_t innermost; /* the last call that we entered and did not leave; only for comparing */
    uintptr_t calls;     /* the array that had it, in 5.1 */
    SeamToken first;
} OpenThread;

typedef struct Counter {
    size_t thread_count;
    OpenThread threads[MAX_NESTED_THREADS]; /* each was resumed or called by the one before */
    ChunkCache chunk;          /* it holds until lua_calls_refresh, which precedes any loading */
    const uint8_t *protecting; /* the `allowhook` of a thread whose last event was a pcall */
    uint64_t calls_since_loss; /* zero until a function has found no room to be defined in */
} Counter;

static THREAD_LOCAL Counter counter;

/* ---- Calls ---- */

/* What a hook is called for. */
typedef struct Event {
    int kind;
    LuaBuild *build;
    const LuaLayout *layout; /* the build's, or a constant that says the same of calls */
    uintptr_t address;       /* of the thread */
    LuaThread thread;
    LuaCall call; /* its innermost */
} Event;

__attribute__((always_inline)) static inline LuaCall call_at(const Event *event,
                                                             uintptr_t address) {
    const LuaVm vm = {&own_memory, event->layout};
    return call_decode(&vm, &event->thread, address, (const void *)address);
}

__attribute__((always_inline)) static inline void read_event(Event *event, LuaBuild *build,
                                                             const LuaLayout *layout,
                                                             const lua_State *state, int kind) {
    event->kind = kind;
    event->build = build;
    event->layout = layout;
    event->address = (uintptr_t)state;
    event->thread = thread_decode(layout, state);
    event->call = call_at(event, event->thread.call);
}

/* Calls nest without limit, so each keeps its callee's token in bytes that Lua has no use for. */
static SeamToken *callee_token(const Event *event, uintptr_t call) {
    return (SeamToken *)(word_at((const void *)call, event->layout->call_function) + SLOT_PADDING);
}

/* For a call of a Lua function. */
static LuaProto proto_of(const Event *event, const LuaCall *call) {
    const LuaLayout *layout = event->layout;
    const LuaValue *value = (const LuaValue *)call->slot;
    const uintptr_t address = word_at((const void *)value->value, layout->closure_code);
    return proto_decode(layout, address, (const void *)address);
}

/* For a call of a C function. */
static uintptr_t c_function_of(const Event *event, const LuaCall *call) {
    const LuaVm vm = {&own_memory, event->layout};
    return value_code(&vm, *(const LuaValue *)call->slot).c_function;
}

static SeamFunction define_c_call(const Event *event, const LuaCall *call) {
    const LuaVm vm = build_own_vm(event->build);
    const uintptr_t function = c_function_of(event, call);
    return function ? lua_define_c_function(&vm, event->build, event->thread.global, function) : 0;
}

static SeamFunction define_call(const Event *event, const LuaCall *call) {
    const LuaBuild *build = event->build;
    const LuaVm vm = build_own_vm(build);
    if (call->is_c) {
        return define_c_call(event, call);
    }
    const LuaProto proto = proto_of(event, call);
    const LuaFunction function = {
        .proto = &proto, .thread = &event->thread, .call = call, .build = event->build};
    if (!build->sees_protected_calls) {
        counter.chunk = (ChunkCache){0};
    }
    return define_lua_function(&vm, &function, &counter.chunk);
}

/* The warning finds no room at first either, so it is sent again at ever longer intervals. */
__attribute__((cold, noinline)) static void warn_of_loss(void) {
    counter.calls_since_loss++;
    if ((counter.calls_since_loss & (counter.calls_since_loss - 1)) == 0) {
        seam_warn("Lua's call counts are too low: Seam fell behind, and missed some functions.");
    }
}

/* Enters `call`'s function as the callee of `caller`, whose next record it is or will be. */
__attribute__((noinline)) static void enter_call(const Event *event, const LuaCall *call,
                                                 uintptr_t caller, unsigned flags) {
    const SeamFunction function = define_call(event, call);
    if (!function || counter.calls_since_loss > 0) {
        warn_of_loss();
    }
    *callee_token(event, caller) = seam_enter(function, SEAM_WALKED | flags);
}

/* Opens the calls that follow the innermost, up to `last`, without counting them. */
static void catch_up(const Event *event, OpenThread *open, uintptr_t last) {
    while (open->innermost != last) {
        const uintptr_t next = call_at(event, open->innermost).next;
        const LuaCall call = call_at(event, next);
        enter_call(event, &call, open->innermost, SEAM_UNCOUNTED);
        open->innermost = next;
    }
}

/* A call that overflows the stack has no event, but is the caller of the message handler. */
static bool is_unseen(const Event *event, const OpenThread *open, uintptr_t call) {
    for (int i = 0; i < MAX_UNSEEN_CALLS && call; i++) {
        call = call_at(event, call).previous;
        if (call == open->innermost) {
            return true;
        }
    }
    return false;
}

/* Makes `call` the innermost that is open. */
static void return_to(const Event *event, OpenThread *open, uintptr_t call) {
    if (open->innermost == call) {
        return;
    }
    if (open->innermost != call_at(event, call).next && is_unseen(event, open, call)) {
        catch_up(event, open, call);
        return;
    }
    seam_leave(*callee_token(event, call));
    open->innermost = call;
}

/* ---- Threads ---- */

static void keep_threads(size_t count) {
    if (count < counter.thread_count) {
        seam_leave(counter.threads[count].first);
        counter.thread_count = count;
    }
}

static bool is_running(const SeamMemory *memory, const OpenThread *open) {
    const LuaVm vm = {memory, &open->build->layout};
    LuaThread thread;
    LuaCall call;
    return lua_thread_read(&vm, open->address, &thread) && thread.is_runnable &&
           call_read(&vm, &thread, thread.call, &call) && call.previous;
}

void lua_calls_refresh(const SeamMemory *memory) {
    counter.chunk = (ChunkCache){0};
    while (counter.thread_count > 0 &&
           !is_running(memory, &counter.threads[counter.thread_count - 1])) {
        keep_threads(counter.thread_count - 1);
    }
}

static void refresh_here(SeamWalk *walk, void *unused) {
    (void)unused;
    lua_calls_refresh(walk->memory);
}

/* Puts a thread under the one that runs it, with the calls up to `last` that it had made before. */
static OpenThread *open_thread(const Event *event, uintptr_t last) {
    static atomic_bool has_warned;
    if (!event->build->sees_protected_calls) {
        seam_walk_here(refresh_here, NULL);
    }
    if (counter.thread_count == MAX_NESTED_THREADS) {
        warn_once(&has_warned, "Lua's coroutines nest more than 32 deep. Each function's count is "
                               "exact, but the deeper ones may be counted under the wrong caller.");
        keep_threads(MAX_NESTED_THREADS - 1);
    }
    uintptr_t base = last;
    for (uintptr_t call = last; call; call = call_at(event, call).previous) {
        base = call;
    }
    OpenThread *open = &counter.threads[counter.thread_count++];
    *open = (OpenThread){.address = event->address,
                         .build = event->build,
                         .innermost = base,
                         .calls = event->thread.calls,
                         .first = seam_mark()};
    catch_up(event, open, last);
    return open;
}

/* Makes a thread the innermost that is open. Those that it had resumed have stopped. */
static OpenThread *switch_to(const Event *event, uintptr_t last) {
    for (size_t count = counter.thread_count; count > 0; count--) {
        OpenThread *open = &counter.threads[count - 1];
        if (open->address == event->address) {
            keep_threads(count);
            open->innermost += event->thread.calls - open->calls;
            open->calls = event->thread.calls;
            return open;
        }
    }
    return open_thread(event, last);
}

/* ---- Standard functions that need care ---- */

static LuaValue **top_of(const Event *event) {
    return (LuaValue **)(event->address + event->build->layout.thread_top);
}

/*
 * With good arguments nothing can fail between such a call and the next event or protected call,
 * so the thread cannot be freed before then.
 */
static bool is_good_pcall(const Event *event, uintptr_t function) {
    const LuaValue *slots = (const LuaValue *)event->call.slot;
    const ptrdiff_t argument_count = *top_of(event) - slots - 1;
    return (function == event->build->pcall && argument_count >= 1) ||
           (function == event->build->xpcall && argument_count >= 2 &&
            (slots[2].tag & TAG_BASIC_TYPE) == TYPE_FUNCTION);
}

bool lua_calls_take_pcall(void) {
    const uint8_t *allows_hook = counter.protecting;
    counter.protecting = NULL;
    return allows_hook && *allows_hook;
}

/* Scripts pass what debug.gethook returns to debug.sethook, which refuses "external hook". */
static void hide_hook(const Event *event) {
    enum { HOOK = -3, MASK = -2, HOOK_COUNT = -1 };
    const LuaValue *argument = (const LuaValue *)event->call.slot + 1;
    const uintptr_t subject =
        value_type(*argument) == TYPE_THREAD ? argument->value : event->address;
    LuaValue **top = top_of(event);
    if (!lua_check_hook(&own_memory, event->build, subject)) {
        return;
    }
    (*top)[HOOK].tag = TYPE_NIL;
    if (event->build->layout.series >= 504) {
        (*top)[MASK].tag = (*top)[HOOK_COUNT].tag = TYPE_NIL;
        return;
    }
    event->build->lua_pushstring((lua_State *)event->address, "");
    --*top;
    (*top)[MASK].value = (*top)->value;
}

static bool needs_care(const Event *event) {
    const LuaBuild *build = event->build;
    const uintptr_t function = c_function_of(event, &event->call);
    return function == build->debug_sethook || function == build->debug_gethook ||
           function == build->pcall || function == build->xpcall;
}

static void watch_c_function(const Event *event) {
    LuaBuild *build = event->build;
    const uintptr_t function = c_function_of(event, &event->call);
    if (function == build->debug_sethook) {
        lua_warn_of_lost_hook(build);
    } else if (function == build->debug_gethook && event->kind == EVENT_RETURN) {
        hide_hook(event);
    } else if (build->sees_protected_calls && event->kind == EVENT_CALL &&
               is_good_pcall(event, function)) {
        counter.protecting = (const uint8_t *)(event->address + build->layout.thread_allows_hook);
    }
}

/* ---- Events ---- */

/* Whether the call is about to take the place of its caller's record. 5.1 has no event for that. */
static bool replaces_caller(const Event *event) {
    const LuaVm vm = {&own_memory, event->layout};
    if (!vm.layout->thread_calls || !event->call.previous) {
        return event->kind == EVENT_TAIL && vm.layout->moves_tail_calls;
    }
    const LuaCall caller = call_at(event, event->call.previous);
    return event->kind == EVENT_CALL && !event->call.is_c && !caller.is_c &&
           lua_effect_before(&vm, caller.saved_pc) == DOES_TAIL_CALL;
}

__attribute__((noinline)) static void handle_event(LuaBuild *build, lua_State *state, int kind) {
    Event event;
    if (!build) {
        lua_warn_of_lost_hook(lua_hooked->builds);
        return;
    }
    if (kind == EVENT_TAIL && build->layout.thread_calls) {
        return;
    }
    read_event(&event, build, &build->layout, state, kind);
    const uintptr_t record = replaces_caller(&event) ? event.call.previous : event.thread.call;
    const uintptr_t caller = call_at(&event, record).previous;
    OpenThread *open = switch_to(&event, caller);
    return_to(&event, open, caller); /* which leaves a call that returns, or ends in a tail call */
    if (kind != EVENT_RETURN) {
        enter_call(&event, &event.call, caller, 0);
        open->innermost = record;
    } else if (!call_at(&event, caller).previous) {
        counter.thread_count--;
    }
    counter.protecting = NULL;
    if (event.call.is_c) {
        watch_c_function(&event);
    }
}

/*
 * Most events are a plain call or return, in the thread that had the last event.
 * The Events of these two never escape, so the compiler reads only the few fields that they need.
 */
static bool is_plain(const Event *event, const OpenThread *open) {
    return event->call.previous && !(event->call.is_c && needs_care(event)) &&
           (!event->layout->thread_calls || event->thread.calls == open->calls);
}

static SeamFunction recall_lua_call(const Event *event) {
    const LuaVm vm = build_own_vm(event->build);
    const LuaProto proto = proto_of(event, &event->call);
    return seam_recall(proto_key(&vm, &proto, &counter.chunk));
}

static bool handle_plain_return(OpenThread *open, const LuaLayout *layout, const lua_State *state) {
    Event event;
    read_event(&event, open->build, layout, state, EVENT_RETURN);
    const uintptr_t caller = event.call.previous;
    if (!is_plain(&event, open) || open->innermost != event.thread.call ||
        !call_at(&event, caller).previous) {
        return false;
    }
    open->innermost = caller;
    seam_leave(*callee_token(&event, caller));
    return true;
}

static bool handle_plain_call(OpenThread *open, const LuaLayout *layout, const lua_State *state) {
    Event event;
    read_event(&event, open->build, layout, state, EVENT_CALL);
    if (!is_plain(&event, open) || open->innermost != event.call.previous ||
        replaces_caller(&event) || !open->build->sees_protected_calls ||
        counter.calls_since_loss > 0) {
        return false;
    }
    const SeamFunction function =
        event.call.is_c ? define_c_call(&event, &event.call) : recall_lua_call(&event);
    if (function) {
        *callee_token(&event, event.call.previous) = seam_enter(function, SEAM_WALKED);
        open->innermost = event.thread.call;
    }
    return function;
}

static bool handle_plain_event(const LuaLayout *layout, const lua_State *state, int kind) {
    OpenThread *open = &counter.threads[counter.thread_count ? counter.thread_count - 1 : 0];
    return counter.thread_count > 0 && open->address == (uintptr_t)state && !counter.protecting &&
           (kind == EVENT_RETURN ? handle_plain_return(open, layout, state)
                                 : kind == EVENT_CALL && handle_plain_call(open, layout, state));
}

/* ---- Hooks ---- */

static const LuaLayout layouts[] = {
#include "layouts.inc"
};

/* Each layout has its own hook, in which the offsets are constants. `event` is a lua_Debug. */
#define EACH_ROW(X) X(0) X(1) X(2) X(3) X(4) X(5)
#define DEFINE_HOOK(row)                                                                       \
    __attribute__((flatten)) static void hook_##row(lua_State *state, const int *event) {      \
        if (!handle_plain_event(&layouts[row], state, *event)) {                               \
            handle_event(lua_build_at((uintptr_t)__builtin_return_address(0)), state, *event); \
        }                                                                                      \
    }
#define LIST_HOOK(row) (uintptr_t) hook_##row,

EACH_ROW(DEFINE_HOOK)

uintptr_t lua_calls_hook(const LuaLayout *layout) {
    const uintptr_t hooks[] = {EACH_ROW(LIST_HOOK)};
    _Static_assert(COUNT(hooks) == COUNT(layouts), "EACH_ROW must list every layout");
    size_t row = 0;
    while (layouts[row].series != layout->series ||
           layouts[row].first_release != layout->first_release) {
        row++;
    }
    return hooks[row];
}
