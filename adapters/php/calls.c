/* The engine ends each call that it has begun, in the same fiber, even after a fatal error. */
#include "calls.h"

#include <search.h>
#include <stdlib.h>

#include "functions.h"
#include "kit/hooks.h"

typedef struct Observer {
    void (*begin)(const Frame *frame);
    void (*end)(const Frame *frame, const Value *result);
} Observer;

/* A fiber's open calls. The script outside all fibers has these too. */
typedef struct Fiber {
    const void *context; /* its zend_fiber_context */
    struct Fiber *resumer;
    SeamFiber *frames;
    SeamToken *tokens;
    size_t count; /* it passes `capacity` only if memory runs out */
    size_t capacity;
} Fiber;

/* A PHP that is not thread-safe runs scripts on one thread. */
static Vm vm = {.memory = &own_memory};
static Fiber outermost;
static Fiber *running = &outermost;
static void *fibers; /* a tree for tsearch, by context */

static void grow(Fiber *fiber) {
    enum { FIRST_CAPACITY = 16 };
    const size_t capacity = fiber->capacity ? 2 * fiber->capacity : FIRST_CAPACITY;
    SeamToken *tokens = reallocarray(fiber->tokens, capacity, sizeof *tokens);
    if (tokens) {
        fiber->tokens = tokens;
        fiber->capacity = capacity;
    }
}

/* A generator begins again each time that it is resumed. */
static bool is_resumed(const Frame *frame, const Function *function) {
    return !function_is_builtin(function) && function->head.flags & FUNCTION_IS_GENERATOR &&
           frame->op > function->ops && ((const Op *)frame->op)[-1].code != OP_GENERATOR_CREATE;
}

static void begin_call(const Frame *frame) {
    Function function;
    if (running->count == running->capacity) {
        grow(running);
    }
    if (running->count < running->capacity) {
        const bool is_named =
            php_function_read(&vm, frame->function, &function) && !function_is_stand_in(&function);
        running->tokens[running->count] =
            is_named ? seam_enter(php_function_define(&vm, &function),
                                  SEAM_WALKED | (is_resumed(frame, &function) ? SEAM_UNCOUNTED : 0))
                     : 0;
    }
    running->count++;
}

static void end_call(const Frame *frame, const Value *result) {
    (void)frame;
    (void)result;
    if (running->count > 0 && --running->count < running->capacity) {
        seam_leave(running->tokens[running->count]);
    }
}

static Observer observe_function(const Frame *frame) {
    (void)frame;
    return (Observer){begin_call, end_call};
}

/* ---- Fibers ---- */

static int compare_fibers(const void *left, const void *right) {
    const uintptr_t one = (uintptr_t)((const Fiber *)left)->context;
    const uintptr_t other = (uintptr_t)((const Fiber *)right)->context;
    return (one > other) - (one < other);
}

static Fiber *find_fiber(const void *context) {
    Fiber **found = tfind(&(Fiber){.context = context}, &fibers, compare_fibers);
    return found ? *found : NULL;
}

static void create_fiber(const void *context) {
    Fiber *fiber = calloc(1, sizeof *fiber);
    if (fiber) {
        fiber->context = context;
        Fiber **kept = tsearch(fiber, &fibers, compare_fibers);
        if (kept && *kept == fiber) {
            fiber->frames = seam_fiber_create();
        } else {
            free(fiber);
        }
    }
}

static void destroy_fiber(const void *context) {
    Fiber *fiber = find_fiber(context);
    if (fiber && !fiber->resumer) {
        tdelete(fiber, &fibers, compare_fibers);
        seam_fiber_destroy(fiber->frames);
        free(fiber->tokens);
        free(fiber);
    }
}

/* A switch either resumes a fiber, or goes back to one of those that are waiting for it. */
static void switch_fiber(const void *from, const void *to) {
    (void)from;
    Fiber *next = find_fiber(to);
    if (next && !next->resumer) {
        next->resumer = running;
        running = next;
        seam_fiber_resume(next->frames);
    }
    while (running != next && running->resumer) {
        Fiber *suspended = running;
        running = suspended->resumer;
        suspended->resumer = NULL;
        seam_fiber_suspend(suspended->frames);
    }
}

static bool subscribe(const SeamModule *engine, const char *registrar, void *callback) {
    void (*add)(void *) = NULL;
    if (module_look_up(engine, &add, registrar)) {
        add(callback);
    }
    return add != NULL;
}

void php_count_calls(const SeamModule *engine, Php *process) {
    vm.php = process;
    if (!subscribe(engine, "zend_observer_fiber_init_register", (void *)create_fiber) ||
        !subscribe(engine, "zend_observer_fiber_destroy_register", (void *)destroy_fiber) ||
        !subscribe(engine, "zend_observer_fiber_switch_register", (void *)switch_fiber) ||
        !subscribe(engine, "zend_observer_fcall_register", (void *)observe_function)) {
        seam_warn("PHP's calls are not counted: this build does not export its observer API.");
    }
}
