/* Recognizes CPython in a module, and finds a moment at which its API can be called. */
#include <pthread.h>
#include <stdio.h>

#include "attach.h"

#include "adapter.h"
#include "allocations.h"
#include "api.h"
#include "calls.h"
#include "collections.h"
#include "instructions.h"
#include "walk.h"

/* An entry of PyImport_Inittab. */
typedef struct BuiltinModule {
    const char *name;
    PyObject *(*create)(void);
} BuiltinModule;

static SeamModule program;
static bool is_watching; /* the main interpreter, which is the first */
static PyObject *(*create_posix)(void);

/* A program may end Python, and start it again. */
static void forget_interpreter(void) {
    is_watching = false;
}

static void watch_interpreter(void) {
    is_watching = true;
    api.Py_AtExit(forget_interpreter);
    if (!collections_watch()) {
        api.PyErr_Clear();
        seam_warn("Python's collections are not timed: its gc module could not be set up.");
    }
    if (seam_wants_allocations()) {
        allocations_watch();
    }
}

/*
 * Every interpreter imports `posix` as it starts, once it can import, and before any script runs.
 */
static PyObject *start_interpreter(void) {
    if (!is_watching) {
        watch_interpreter();
    }
    PyObject *definition = create_posix();
    if (definition && seam_wants_calls()) {
        calls_watch((PyModuleDef *)definition);
    }
    return definition;
}

static void await_start(BuiltinModule *const *table) {
    for (BuiltinModule *entry = table ? *table : NULL; entry && entry->name; entry++) {
        if (strcmp(entry->name, "posix") == 0) {
            create_posix = entry->create;
            entry->create = start_interpreter;
        }
    }
}

static void mark_function(const SeamModule *module, const char *name, SeamLayer layer) {
    const uintptr_t start = (uintptr_t)seam_module_symbol(module, name);
    if (start) {
        seam_code_mark(start, start + 1, layer);
    }
}

Python python_describe(const SeamModule *module, const SeamModule *host, const Layout *layout) {
    seam_code_mark(module->start, module->end, SEAM_LAYER_RUNTIME);
    mark_function(module, "_PyEval_EvalFrameDefault", SEAM_LAYER_SCRIPT);
    mark_function(module, "Py_CompileStringObject", SEAM_LAYER_COMPILER);
    mark_function(module, "_PyAST_Compile", SEAM_LAYER_COMPILER);
    Python described = {.layout = *layout, .start = module->start, .end = module->end};
#define FIND(field, name) described.field = (uintptr_t)api_variable(module, host, name);
    PYTHON_VARIABLES(FIND)
#undef FIND
    return described;
}

void python_register(const SeamModule *module, const char *version, SeamWalker *walk, void *context,
                     const char *problem) {
    seam_runtime_register(
        &(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                           .walk = problem ? NULL : walk,
                           .context = context,
                           .name = "CPython",
                           .version = version,
                           .address = (uintptr_t)seam_module_symbol(module, "Py_GetVersion"),
                           .language = problem ? NULL : PYTHON_ADAPTER_NAME,
                           .remote = PYTHON_ADAPTER_NAME,
                           .remote_state = &python,
                           .opens_scripts = !problem});
    if (problem) {
        char message[256];
        (void)snprintf(message, sizeof message, "%s%s has native stacks only: %s",
                       version[0] ? "Python " : "This Python", version, problem);
        seam_warn(message);
    }
}

/* Returns why it cannot, or NULL. */
static const char *adopt(const SeamModule *module) {
    Layout layout;
    const char *problem = layout_find(module, &layout);
    if (problem) {
        return problem;
    }
    if (python.runtime) {
        return "it is the second Python in its process.";
    }
    if (!api_bind(module, &program)) {
        return "this build lacks part of Python's C API.";
    }
    python = python_describe(module, &program, &layout);
    python.self_offset = (uintptr_t)pthread_self() - (uintptr_t)__builtin_thread_pointer();
    python.condition_waits[0] = (uintptr_t)pthread_cond_wait;
    python.condition_waits[1] = (uintptr_t)pthread_cond_timedwait;
    instructions_prepare();
    python.stack_effects = instructions_tabulate_effects(api.PyCompile_OpcodeStackEffectWithJump);
    if (seam_wants_calls()) {
        calls_prepare(module);
    }
    await_start(api_variable(module, &program, "PyImport_Inittab"));
    return NULL;
}

void python_adapter_attach(const SeamModule *module) {
    if (!program.size) {
        program = *module;
    }
    const char *(*get_version)(void) = seam_module_symbol(module, "Py_GetVersion");
    if (!get_version) {
        return;
    }
    char version[32];
    const char *banner = get_version();
    (void)snprintf(version, sizeof version, "%.*s", (int)strcspn(banner, " "), banner);
    python_register(module, version, python_walk, NULL, adopt(module));
}
