/* Finds a moment at which Python's API can be called, and sets up the other hooks then. */
#include "hooks.h"

#include <pthread.h>

#include "allocations.h"
#include "api.h"
#include "calls.h"
#include "collections.h"
#include "greenlet_hooks.h"
#include "instructions.h"
#include "thread_hooks.h"

/* An entry of PyImport_Inittab. */
typedef struct BuiltinModule {
    const char *name;
    PyObject *(*create)(void);
} BuiltinModule;

static bool is_watching; /* the main interpreter, which is the first */
static PyObject *(*create_posix)(void);
static PyObject *(*create_thread_module)(void);

/* A program may end Python, and start it again. */
static void forget_interpreter(void) {
    is_watching = false;
}

static void watch_interpreter(const PyObject *definition) {
    is_watching = true;
    python_api.Py_AtExit(forget_interpreter);
    if (!python_watch_collections(definition)) {
        python_api.PyErr_Clear();
        seam_warn("Python's collections are not timed: its gc module could not be set up.");
    }
    if (seam_wants_allocations()) {
        python_watch_allocations();
    }
}

/*
 * Every interpreter imports `posix` as it starts, once it can import, and before any script runs.
 */
static PyObject *start_interpreter(void) {
    PyObject *definition = create_posix();
    if (definition && !is_watching) {
        watch_interpreter(definition);
    }
    if (definition && seam_wants_calls()) {
        python_watch_calls(python_api_definition(definition));
    }
    return definition;
}

static PyObject *start_thread_module(void) {
    PyObject *definition = create_thread_module();
    if (definition) {
        python_watch_threads(python_api_definition(definition));
    }
    return definition;
}

static void await_start(BuiltinModule *const *table) {
    for (BuiltinModule *entry = table ? *table : NULL; entry && entry->name; entry++) {
        if (strcmp(entry->name, "posix") == 0) {
            create_posix = entry->create;
            entry->create = start_interpreter;
        } else if (strcmp(entry->name, "_thread") == 0) {
            create_thread_module = entry->create;
            entry->create = start_thread_module;
        }
    }
}

void python_hook(const SeamModule *module, void *context) {
    if (((Python *)context)->greenlet_start == module->start) {
        python_watch_greenlets(module, context);
    }
    if (!seam_module_symbol(module, "Py_GetVersion") ||
        ((Python *)context)->start != module->start) {
        return;
    }
    Python *python = context;
    python->self_offset = (uintptr_t)pthread_self() - (uintptr_t)__builtin_thread_pointer();
    python->condition_waits[0] = (uintptr_t)pthread_cond_wait;
    python->condition_waits[1] = (uintptr_t)pthread_cond_timedwait;
    if (!python_api_bind(module, python)) {
        seam_warn("Python's collections, calls and objects are not counted: this build lacks part "
                  "of Python's C API.");
        return;
    }
    python->stack_effects =
        python_tabulate_effects(python, python_api.PyCompile_OpcodeStackEffectWithJump);
    if (seam_wants_calls()) {
        python_prepare_calls(module);
    }
    await_start(python_api_variable(module, "PyImport_Inittab"));
}
