/*
 * The collector calls what is in one list before and after it runs. That list gets our callback,
 * and the program gets another as `gc.callbacks`, which ours copies in behind itself.
 */
#include "collections.h"

#include <limits.h>

#include "api.h"
#include "kit/measures.h"
#include "kit/modules.h"
#include "objects.h"

enum {
    GENERATION_COUNT = 3,
    BACKTRACE_LENGTH =
        16, /* more frames than lie between the collector and anything that it calls */
    API_VERSION = 1013,
};

/* The innermost native frames of a moment. */
typedef struct Backtrace {
    SeamNativeFrame frames[BACKTRACE_LENGTH];
    size_t count;
} Backtrace;

/* Only one collection runs at a time. */
static PyObject *called;
static PyObject *shown;
static int64_t start_time;
static Backtrace at_start; /* empty unless the collector is being looked for */
static bool has_searched[GENERATION_COUNT];

/* ---- Finding the collector ---- */

static void keep_backtrace(SeamWalk *walk, void *context) {
    Backtrace *backtrace = context;
    backtrace->count =
        walk->native_count < BACKTRACE_LENGTH ? walk->native_count : BACKTRACE_LENGTH;
    memcpy(backtrace->frames, walk->native, backtrace->count * sizeof *backtrace->frames);
}

/* A call is known by its function and its caller's stack pointer, which stands still meanwhile. */
static bool is_in_backtrace(const Backtrace *backtrace, const SeamNativeFrame *frame) {
    for (size_t i = 0; i + 1 < backtrace->count; i++) {
        if (backtrace->frames[i + 1].sp == frame[1].sp &&
            backtrace->frames[i + 1].pc == frame[1].pc) {
            return true;
        }
    }
    return false;
}

/*
 * The collector is what has been called since our callback returned. From 3.13 on it is the
 * collector that calls the callbacks, so the innermost frame that is still there belongs to it too.
 */
static void mark_collector(const Backtrace *now) {
    size_t shared = 0;
    while (shared + 1 < now->count && !is_in_backtrace(&at_start, &now->frames[shared])) {
        shared++;
    }
    const size_t end =
        shared + 1 < now->count ? shared + (python_api.vm.python->layout.minor >= 13) : 0;
    for (size_t i = 0; i < end; i++) {
        const uintptr_t function = now->frames[i].function;
        if (vm_has_code(&python_api.vm, function)) {
            mark_function(function, SEAM_LAYER_GC);
        }
    }
}

/* Of a module of ours, which the collector meets as it does any object. */
static int traverse(PyObject *module, void *visit, void *argument) {
    (void)module;
    (void)visit;
    (void)argument;
    if (at_start.count > 0 && field_of(&python_api.vm, (uintptr_t)called, OBJECT_LENGTH) == 1) {
        Backtrace now;
        seam_walk_here(keep_backtrace, &now);
        mark_collector(&now);
    }
    at_start.count = 0;
    return 0;
}

/* ---- Timing ---- */

static long read_field(PyObject *details, const char *name) {
    PyObject *value = python_api.PyDict_GetItemString(details, name);
    return value ? python_api.PyLong_AsLong(value) : 0;
}

static void begin_collection(size_t generation) {
    if (!has_searched[generation]) {
        has_searched[generation] = true;
        seam_walk_here(keep_backtrace, &at_start);
    }
    start_time = seam_now();
}

static void end_collection(size_t generation) {
    static const char names[GENERATION_COUNT][16] = {"generation 0", "generation 1",
                                                     "generation 2"};
    measure_collection(names[generation], start_time);
    at_start.count = 0;
}

/* Its arguments are "start" or "stop", and a dict. */
static PyObject *on_collection(PyObject *self, PyObject *const *arguments, ssize_t count) {
    (void)self;
    const size_t generation =
        count == 2 ? (size_t)read_field(arguments[1], "generation") : SIZE_MAX;
    if (generation >= GENERATION_COUNT) {
        return python_api_none();
    }
    if (field_of(&python_api.vm, (uintptr_t)arguments[0], OBJECT_LENGTH) == strlen("start")) {
        begin_collection(generation);
    } else {
        end_collection(generation);
    }
    return python_api.PyList_SetSlice(called, 1, SSIZE_MAX, shown) == 0 ? python_api_none() : NULL;
}

static PyObject *define_module(const PyObject *pattern) {
    enum { LARGEST_HEADER = 32 };
    static uintptr_t words[(LARGEST_HEADER + sizeof(PyModuleDef)) / sizeof(uintptr_t)];
    PyObject *object = (PyObject *)words;
    if (!python_api_definition(object)->name) {
        memcpy(words, pattern, python_api_header_size());
        *python_api_definition(object) = (PyModuleDef){.name = "seam", .traverse = traverse};
    }
    return object;
}

bool python_watch_collections(const PyObject *definition) {
    static PyMethodDef method = {"seam_collection", on_collection, METH_FASTCALL, NULL};
    PyObject *gc = python_api.PyImport_ImportModule("gc");
    PyObject *module =
        gc ? python_api.PyModule_Create2(define_module(definition), API_VERSION) : NULL;
    PyObject *callback = module ? python_api.PyCMethod_New(&method, module, NULL, NULL) : NULL;
    called = callback ? python_api.PyObject_GetAttrString(gc, "callbacks") : NULL;
    shown = called ? python_api.PyList_New(0) : NULL;
    const bool is_watched = shown &&
                            python_api.PyObject_SetAttrString(gc, "callbacks", shown) == 0 &&
                            python_api.PyList_Append(called, callback) == 0;
    python_api.Py_DecRef(callback);
    python_api.Py_DecRef(module);
    python_api.Py_DecRef(gc);
    return is_watched;
}
