#include "calls.h"

#include <pthread.h>
#include <stdlib.h>

#include "api.h"
#include "builtins.h"
#include "code.h"
#include "frames.h"
#include "kit/hooks.h"

#define REFUSAL "Python's calls are not counted: this build refused Seam's hooks."

/* ---- The calls that are open ---- */

typedef struct OpenCall {
    uintptr_t subject; /* its code object, or its C function */
    SeamToken token;
} OpenCall;

typedef struct OpenCalls {
    OpenCall *items;
    size_t count;
    size_t capacity;
} OpenCalls;

static THREAD_LOCAL OpenCalls open_calls;
static pthread_key_t exit_key;

static void free_calls(void *unused) {
    (void)unused;
    free(open_calls.items);
    open_calls = (OpenCalls){0};
}

__attribute__((cold, noinline)) static bool grow(OpenCalls *calls) {
    enum { FIRST_CAPACITY = 64 };
    const size_t capacity = calls->capacity ? 2 * calls->capacity : FIRST_CAPACITY;
    OpenCall *items = reallocarray(calls->items, capacity, sizeof *items);
    if (items) {
        *calls = (OpenCalls){items, calls->count, capacity};
        pthread_setspecific(exit_key, calls);
    }
    return items != NULL;
}

static void enter(uintptr_t subject, SeamFunction function, unsigned flags) {
    OpenCalls *calls = &open_calls;
    if (calls->count < calls->capacity || grow(calls)) {
        const SeamToken token = seam_enter(function, SEAM_WALKED | flags);
        calls->items[calls->count++] = (OpenCall){subject, token};
    }
}

/* Some calls end that were never seen to begin. Looks at most `depth` calls down. */
static void leave(uintptr_t subject, size_t depth) {
    OpenCalls *calls = &open_calls;
    for (size_t count = calls->count; count > 0 && depth > 0; count--, depth--) {
        if (calls->items[count - 1].subject == subject) {
            calls->count = count - 1;
            seam_leave(calls->items[count - 1].token);
            return;
        }
    }
}

static void enter_code(uintptr_t address, unsigned flags) {
    Code code;
    if (python_code_read(&python_api.vm, address, &code)) {
        enter(address, python_code_function(&code), flags);
    }
}

/* Calls of classes are left out: 3.11 has no event for them. */
static bool read_callee(const PyObject *callee, Builtin *builtin) {
    return python_builtin_read(&python_api.vm, (uintptr_t)callee, builtin) && builtin->method;
}

static void enter_builtin(const PyObject *callee) {
    Builtin builtin;
    if (read_callee(callee, &builtin)) {
        enter(builtin.function, python_builtin_function(&python_api.vm, &builtin), 0);
    }
}

static void leave_builtin(const PyObject *callee) {
    Builtin builtin;
    if (read_callee(callee, &builtin)) {
        leave(builtin.function, 1);
    }
}

/* ---- 3.10 and 3.11 ---- */

enum { TRACE_CALL = 0, TRACE_RETURN = 3, TRACE_C_CALL = 4 };

static void enter_or_leave_frame(const Vm *vm, uintptr_t object, int event) {
    const Layout *layout = &vm->python->layout;
    Frame frame;
    if (!python_frame_read(
            vm, layout->minor == 10 ? object : field_of(vm, object, FRAME_OBJECT_FRAME), &frame)) {
        return;
    }
    if (event == TRACE_CALL) {
        const bool is_start =
            layout->minor == 10
                ? (intptr_t)frame.instruction < 0
                : (frame.instruction - frame.code - layout->code_units) / CODE_UNIT ==
                      *(const uint32_t *)(frame.code + CODE_FIRST_RESUME);
        enter_code(frame.code, is_start ? 0 : SEAM_UNCOUNTED);
    } else if (event == TRACE_RETURN) {
        leave(frame.code, SIZE_MAX);
    }
}

static int on_profile_event(PyObject *self, PyObject *frame_object, int event, PyObject *callee) {
    (void)self;
    if (event == TRACE_C_CALL) {
        enter_builtin(callee);
    } else if (event > TRACE_C_CALL) {
        leave_builtin(callee);
    } else {
        enter_or_leave_frame(&python_api.vm, (uintptr_t)frame_object, event);
    }
    return 0;
}

/*
 * Sets the two fields that PyEval_SetProfile would. That needs the GIL, and raises an audit event.
 */
static void set_profile_function(uintptr_t state) {
    *(void **)(state + python_api.vm.python->layout.thread_profile_function) =
        (void *)on_profile_event;
    *(uint8_t *)python_first_activation(&python_api.vm, state).next = UINT8_MAX; /* use_tracing */
}

/* Python binds each thread to its first state before it runs anything there. */
static int bind_thread(pthread_key_t key, const void *value) {
    const int error = pthread_setspecific(key, value);
    const uintptr_t state = (uintptr_t)value;
    if (state && value == python_api.PyGILState_GetThisThreadState()) {
        set_profile_function(state);
    }
    return error;
}

/* ---- 3.12 and later. The arguments are a code object, an offset, and what is called. ---- */

#define MONITOR(name, action)                                                          \
    static PyObject *name(PyObject *self, PyObject *const *arguments, ssize_t count) { \
        (void)self;                                                                    \
        (void)count;                                                                   \
        action;                                                                        \
        return python_api.none; /* which is immortal */                                \
    }

MONITOR(on_start, enter_code((uintptr_t)arguments[0], 0))
MONITOR(on_resume, enter_code((uintptr_t)arguments[0], SEAM_UNCOUNTED))
MONITOR(on_return, leave((uintptr_t)arguments[0], SIZE_MAX))
MONITOR(on_call, enter_builtin(arguments[2]))
MONITOR(on_c_return, leave_builtin(arguments[2]))

/* Python reserves 0 to 2 and 5 for debuggers, coverage, cProfile and optimizers. */
enum { TOOL = 4 };

static bool succeeded(PyObject *result) {
    python_api.Py_DecRef(result);
    return result != NULL;
}

/* Adds the event's bit to `events`. */
static bool listen(PyObject *monitoring, PyMethodDef *method, long *events) {
    PyObject *names = python_api.PyObject_GetAttrString(monitoring, "events");
    PyObject *event = names ? python_api.PyObject_GetAttrString(names, method->name) : NULL;
    PyObject *callback = event ? python_api.PyCMethod_New(method, NULL, NULL, NULL) : NULL;
    const bool is_listening =
        callback && succeeded(python_api.PyObject_CallMethod(monitoring, "register_callback", "iOO",
                                                             TOOL, event, callback));
    *events |= is_listening ? python_api.PyLong_AsLong(event) : 0;
    python_api.Py_DecRef(callback);
    python_api.Py_DecRef(event);
    python_api.Py_DecRef(names);
    return is_listening;
}

/* A program may import `posix` anew. */
static bool is_monitored(PyObject *monitoring) {
    PyObject *name = python_api.PyObject_CallMethod(monitoring, "get_tool", "i", TOOL);
    return succeeded(name) && name != python_api.none;
}

static bool monitor(void) {
    static PyMethodDef methods[] = {
        {"PY_START", on_start, METH_FASTCALL, NULL},
        {"PY_RESUME", on_resume, METH_FASTCALL, NULL},
        {"PY_THROW", on_resume, METH_FASTCALL, NULL},
        {"PY_RETURN", on_return, METH_FASTCALL, NULL},
        {"PY_YIELD", on_return, METH_FASTCALL, NULL},
        {"PY_UNWIND", on_return, METH_FASTCALL, NULL},
        {"CALL", on_call, METH_FASTCALL, NULL},
        {"C_RETURN", on_c_return, METH_FASTCALL, NULL},
        {"C_RAISE", on_c_return, METH_FASTCALL, NULL},
    };
    PyObject *monitoring = python_api.PySys_GetObject("monitoring");
    if (monitoring && is_monitored(monitoring)) {
        return true;
    }
    long events = 0;
    bool is_ready =
        monitoring &&
        succeeded(python_api.PyObject_CallMethod(monitoring, "use_tool_id", "is", TOOL, "seam"));
    for (size_t i = 0; is_ready && i < COUNT(methods); i++) {
        is_ready = listen(monitoring, &methods[i], &events);
    }
    return is_ready &&
           succeeded(python_api.PyObject_CallMethod(monitoring, "set_events", "il", TOOL, events));
}

/* ---- Each interpreter has hooks of its own ---- */

void python_prepare_calls(const SeamModule *module) {
    void *unused = NULL;
    pthread_key_create(&exit_key, free_calls);
    if (python_api.vm.python->layout.thread_profile_function &&
        seam_module_redirect(module, "pthread_setspecific", (void *)bind_thread, &unused)) {
        python_api.vm.python->profile_function = (uintptr_t)on_profile_event;
    }
}

static int watch_interpreter(PyObject *module) {
    (void)module;
    const uintptr_t state = (uintptr_t)python_api.PyThreadState_Get();
    if (!python_api.vm.python->profile_function && !monitor()) {
        python_api.PyErr_Clear();
        seam_warn(REFUSAL);
    } else if (python_api.vm.python->profile_function &&
               !word_at(&python_api.vm,
                        state + python_api.vm.python->layout.thread_profile_function)) {
        set_profile_function(state);
        python_api.vm.python->unhooked_samples = 0;
    }
    return 0;
}

/*
 * From 3.13 on, a module's init function runs in the main interpreter, and only its slots do not.
 */
void python_watch_calls(PyModuleDef *definition) {
    enum { MAX_SLOTS = 16, SLOT_EXECUTE = 2 };
    static PyModuleSlot slots[MAX_SLOTS] = {{SLOT_EXECUTE, (void *)watch_interpreter}};
    size_t count = 0;
    if (definition->slots == slots) {
        return;
    }
    while (definition->slots && definition->slots[count].kind) {
        count++;
    }
    if (count == 0 || count + 2 > MAX_SLOTS) {
        seam_warn(REFUSAL);
        return;
    }
    memcpy(slots + 1, definition->slots, count * sizeof *slots);
    definition->slots = slots;
}
