/* The interpreter. Each call of a function is a call in C, and a walker shows them to Seam. */
#include "steps.h"

#include <seam/adapter.h>
#include <stdatomic.h>

typedef struct Frame {
    const struct Frame *caller;
    SeamFunction function;
    volatile uint32_t line;
} Frame;

/* Initial-exec, because in a library the other models may call malloc on first use. */
static _Thread_local const Frame *volatile innermost __attribute__((tls_model("initial-exec")));

static void walk_frames(SeamWalk *walk, void *context) {
    (void)context;
    const SeamMemory *memory = walk->memory;
    size_t host = 0;
    Frame frame;
    uintptr_t address = (uintptr_t)innermost;
    while (address && memory->read(memory, address, &frame, sizeof frame)) {
        /* A frame is a local variable of its host, and so lies below the stack of the next one. */
        while (host + 1 < walk->native_count && walk->native[host + 1].sp <= address) {
            host++;
        }
        seam_walk_push(walk, host, frame.function, frame.line, SEAM_NO_OFFSET);
        address = (uintptr_t)frame.caller > address ? (uintptr_t)frame.caller : 0;
    }
}

static SeamFunction describe(const Function *function) {
    return seam_function_define(&(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo),
                                                    .name = function->name,
                                                    .file = function->file,
                                                    .native = (uintptr_t)function->builtin});
}

static void interpret(Function *function) { /* NOLINT(misc-no-recursion) */
    function->handle = function->handle ? function->handle : describe(function);
    Frame frame = {.caller = innermost, .function = function->handle};
    atomic_signal_fence(memory_order_release); /* the walker may see it only once it is whole */
    innermost = &frame;

    const unsigned resumed = function->suspended_at ? SEAM_UNCOUNTED : 0;
    const SeamToken token = seam_enter(function->handle, SEAM_WALKED | resumed);
    if (function->builtin) {
        function->builtin();
    } else {
        const Step *step = resumed ? function->suspended_at + 1 : function->steps;
        for (; step->kind == STEP_CALL; step++) {
            frame.line = step->line;
            for (unsigned i = 0; i < step->times; i++) {
                interpret(step->callee);
            }
        }
        function->suspended_at = step->kind == STEP_YIELD ? step : NULL;
    }
    seam_leave(token);
    innermost = frame.caller;
}

void steps_start(void) {
    SeamModule library = {.size = sizeof library};
    if (seam_module_find((void *)(uintptr_t)interpret, &library)) {
        seam_code_mark(library.start, library.end, SEAM_LAYER_RUNTIME);
    }
    seam_code_mark((uintptr_t)interpret, (uintptr_t)interpret + 1, SEAM_LAYER_SCRIPT);

    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .name = "Steps",
                                             .version = "1.0",
                                             .address = (uintptr_t)interpret,
                                             .walk = walk_frames});
}

void steps_run(Function *function) {
    interpret(function);
}
