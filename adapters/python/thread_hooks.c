/*
 * Python has no hook for threads. But threading.Thread calls get_native_id as its thread starts,
 * and get_ident as that ends. So those builtins are wrapped, and look at who is calling them.
 */
#include "thread_hooks.h"

#include <errno.h>

#include "objects.h"
#include "thread_names.h"

/* A builtin that has the flag METH_NOARGS. */
typedef PyObject *PlainFunction(PyObject *module, PyObject *unused);

enum { GET_NATIVE_ID, GET_IDENT, SHUTDOWN };

static PyObject *call_wrapped(size_t index, PyObject *module) {
    return ((PlainFunction *)python_api.vm.python->wrapped_builtins[index].original)(module, NULL);
}

/* Programs call get_ident often, so the way to its caller's name has plain loads alone. */
static uintptr_t load(uintptr_t object, size_t offset) {
    return object ? *(const uintptr_t *)(object + offset) : 0;
}

typedef struct Caller {
    uintptr_t frame;
    uintptr_t name; /* its function's qualified name, or zero */
} Caller;

static Caller find_caller(void) {
    const Python *python = python_api.vm.python;
    const Layout *layout = &python->layout;
    const uintptr_t first = load((uintptr_t)python_api.PyThreadState_Get(), layout->thread_frame);
    const bool is_c_frame = layout->c_frame_outer && !layout->thread_c_frame;
    const uintptr_t frame = is_c_frame ? load(first, layout->c_frame_frame) : first;
    const uintptr_t code = untagged(load(frame, layout->frame_code));
    const bool is_code = load(code, layout->header_growth + OBJECT_TYPE) == python->code_type;
    return (Caller){frame, is_code ? load(code, layout->code_name) : 0};
}

static inline bool is_called(Caller caller, const char *name) {
    const Layout *layout = &python_api.vm.python->layout;
    name = layout->minor == 10 && strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    return load(caller.name, layout->header_growth + OBJECT_LENGTH) == strlen(name) &&
           python_str_equals(&python_api.vm, caller.name, name);
}

/* The thread is not in the module's table yet, but it is the method's first variable. */
static void name_as_self(SeamWalk *walk, void *caller) {
    const Vm *vm = &(Vm){walk->memory, python_api.vm.python};
    const uintptr_t slots = ((const Caller *)caller)->frame + vm->python->layout.frame_slots;
    python_name_thread_as(vm, untagged(word_at(vm, slots)));
}

/* A walk has a reader of memory that cannot crash. */
static void look(SeamWalker *walker, void *context) {
    const int saved_errno = errno;
    seam_walk_here(walker, context);
    errno = saved_errno;
}

static PyObject *get_native_id(PyObject *module, PyObject *unused) {
    (void)unused;
    Caller caller = find_caller();
    if (is_called(caller, "Thread._set_native_id")) {
        look(name_as_self, &caller);
    }
    return call_wrapped(GET_NATIVE_ID, module);
}

/* Up to 3.12, the function in which the main thread ends calls this too. */
static PyObject *get_ident(PyObject *module, PyObject *unused) {
    (void)unused;
    const Caller caller = find_caller();
    if (is_called(caller, "Thread._delete") || is_called(caller, "Thread._bootstrap_inner") ||
        is_called(caller, "_shutdown")) {
        look(python_name_thread, python_api.vm.python);
    }
    return call_wrapped(GET_IDENT, module);
}

/* From 3.13 on, it calls this instead. */
static PyObject *shut_down(PyObject *module, PyObject *unused) {
    (void)unused;
    look(python_name_thread, python_api.vm.python);
    return call_wrapped(SHUTDOWN, module);
}

static void wrap(PyMethodDef *method, size_t index, PlainFunction *wrapper) {
    WrappedBuiltin *wrapped = &python_api.vm.python->wrapped_builtins[index];
    if (!wrapped->wrapper && method->flags == METH_NOARGS) {
        *wrapped = (WrappedBuiltin){(uintptr_t)wrapper, (uintptr_t)method->function};
        method->function = (FastFunction *)wrapped->wrapper;
    }
}

void python_watch_threads(const PyModuleDef *definition) {
    for (PyMethodDef *method = definition->methods; method && method->name; method++) {
        if (strcmp(method->name, "get_native_id") == 0) {
            wrap(method, GET_NATIVE_ID, get_native_id);
        } else if (strcmp(method->name, "get_ident") == 0) {
            wrap(method, GET_IDENT, get_ident);
        } else if (strcmp(method->name, "_shutdown") == 0) {
            wrap(method, SHUTDOWN, shut_down);
        }
    }
}
