/*
 * Ruby reports only the start of each call to the adapter. Its control frames then show which of
 * the earlier calls are still open, whatever exceptions and fibers have done meanwhile.
 */
#include "calls.h"

#include <pthread.h>
#include <stdlib.h>

#include "frames.h"
#include "kit/hooks.h"
#include "kit/warnings.h"
#include "objects.h"

/* There is one for each control frame, from the outermost on. */
typedef struct OpenCall {
    uintptr_t subject; /* its instruction sequence or its C method */
    SeamToken token;
    bool is_counted;
} OpenCall;

typedef struct OpenCalls {
    OpenCall *items;
    size_t count;
    size_t capacity;
    uintptr_t fiber;
} OpenCalls;

static Vm vm = {.memory = &own_memory};
static THREAD_LOCAL OpenCalls open_calls;
static pthread_key_t exit_key;
static const uintptr_t *ractor_class;

static void free_calls(void *unused) {
    (void)unused;
    free(open_calls.items);
    open_calls = (OpenCalls){0};
}

static bool make_room(OpenCalls *calls, size_t count) {
    if (count <= calls->capacity) {
        return true;
    }
    OpenCall *items = reallocarray(calls->items, 2 * count, sizeof *items);
    if (items) {
        calls->items = items;
        calls->capacity = 2 * count;
        pthread_setspecific(exit_key, calls);
    }
    return items != NULL;
}

static uintptr_t subject_of(const Frame *frame) {
    return frame->kind == FRAME_C_METHOD ? frame->environment.method : frame->control.iseq;
}

/* If a counted call is still there, so are its callers: a new one would have been counted too. */
static size_t count_still_open(const OpenCalls *calls, const Fiber *fiber) {
    const size_t callers = calls->fiber == fiber->address ? fiber->depth - 1 : 0;
    size_t open = callers < calls->count ? callers : calls->count;
    for (size_t depth = open; depth > 0; depth--) {
        const Frame frame = ruby_frame_read(&vm, fiber, fiber->depth - depth);
        if (subject_of(&frame) != calls->items[depth - 1].subject) {
            open = depth - 1;
        } else if (calls->items[depth - 1].is_counted) {
            break;
        }
    }
    return open;
}

typedef struct Definition {
    const Frame *frame;
    SeamFunction function;
} Definition;

static void define(SeamWalk *walk, void *context) {
    Definition *wanted = context;
    wanted->function = ruby_frame_code(&(Vm){walk->memory, vm.ruby}, wanted->frame).function;
}

/*
 * Names are in tables that a patch release can move, and that another Ractor can free. Only a
 * walk's reads survive that.
 */
static SeamFunction function_of(const Frame *frame) {
    Definition wanted = {frame, seam_recall(ruby_frame_read_code(&vm, frame).key)};
    if (!wanted.function) {
        seam_walk_here(define, &wanted);
    }
    return wanted.function;
}

static OpenCall enter(const Frame *frame, bool is_counted) {
    const bool is_shown = frame->kind == FRAME_RUBY || frame->kind == FRAME_C_METHOD;
    const SeamFunction function = is_shown ? function_of(frame) : 0;
    const unsigned flags = SEAM_WALKED | (is_counted ? 0 : SEAM_UNCOUNTED);
    return (OpenCall){subject_of(frame), function ? seam_enter(function, flags) : 0, is_counted};
}

/* Each Ractor has its own hooks. */
static void notice_new_ractor(const Frame *callee) {
    static atomic_bool has_warned;
    if (ractor_class && callee->control.self == *ractor_class &&
        ruby_text_is(&vm, ruby_string_text(&vm, ruby_frame_read_code(&vm, callee).body.label),
                     "new")) {
        warn_once(&has_warned, "Ruby's calls are counted only in the main Ractor.");
    }
}

static void on_call(uintptr_t data, const uint32_t *event) {
    (void)data;
    OpenCalls *calls = &open_calls;
    Fiber fiber;
    if (!ruby_fiber_find_running(&vm, &(SeamWalk){.memory = vm.memory}, &fiber)) {
        return;
    }
    /* A method from define_method has an event as a method, and another as a block. */
    const Frame callee = ruby_frame_read(&vm, &fiber, 0);
    const uintptr_t magic = *event == EVENT_CALL ? MAGIC_METHOD : MAGIC_BLOCK;
    if ((callee.environment.flags & MAGIC_MASK) != magic || !make_room(calls, fiber.depth)) {
        return;
    }
    for (const size_t open = count_still_open(calls, &fiber); calls->count > open;) {
        seam_leave(calls->items[--calls->count].token);
    }
    while (calls->count + 1 < fiber.depth) {
        const Frame caller = ruby_frame_read(&vm, &fiber, fiber.depth - 1 - calls->count);
        calls->items[calls->count++] = enter(&caller, false);
    }
    calls->items[calls->count++] = enter(&callee, true);
    calls->fiber = fiber.address;
    notice_new_ractor(&callee);
}

/* These searches try words that may be no pointers, which the hook's plain loads must never do. */
static void search_ahead(SeamWalk *walk, void *context) {
    const Vm *guarded = &(Vm){walk->memory, context};
    Fiber fiber;
    ruby_fiber_find_running(guarded, walk, &fiber);
    ruby_id_text(guarded, '+');
}

void ruby_watch_calls(const SeamModule *module, Ruby *ruby) {
    void (*add_hook)(void (*hook)(uintptr_t, const uint32_t *), uint32_t events, uintptr_t data,
                     int flags) = seam_module_symbol(module, "rb_add_event_hook2");
    vm.ruby = ruby;
    ractor_class = seam_module_symbol(module, "rb_cRactor");
    seam_walk_here(search_ahead, ruby);
    if (!add_hook || !ruby->context_slot || !ruby->symbol_table ||
        pthread_key_create(&exit_key, free_calls) != 0) {
        seam_warn("Ruby's calls are not counted: this build refused Seam's hook.");
        return;
    }
    add_hook(on_call, EVENT_CALL | EVENT_BLOCK_CALL, 0, HOOK_IS_SAFE | HOOK_IS_RAW);
}
