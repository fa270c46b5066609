/* The part of Python's C API that the adapter calls. Only a thread that is running Python may. */
#pragma once

#include <sys/types.h>

#include "process.h"

typedef struct PyObject PyObject;

/* A builtin that has the flag METH_FASTCALL. */
typedef PyObject *FastFunction(PyObject *self, PyObject *const *arguments, ssize_t count);
enum { METH_NOARGS = 4, METH_FASTCALL = 0x80 };

typedef struct PyMethodDef {
    const char *name;
    FastFunction *function;
    int flags;
    const char *documentation;
} PyMethodDef;

/* A row of zeros ends a list of them. */
typedef struct PyModuleSlot {
    int kind;
    void *value;
} PyModuleSlot;

/* What follows the object's header, whose size differs between builds. */
typedef struct PyModuleDef {
    void *base[3];
    const char *name;
    const char *documentation;
    ssize_t size;
    PyMethodDef *methods;
    PyModuleSlot *slots;
    int (*traverse)(PyObject *, void *, void *);
    void *clear;
    void *free;
} PyModuleDef;

/* PyMemAllocatorEx. */
typedef struct PyAllocator {
    void *context;
    void *(*allocate)(void *context, size_t size);
    void *(*allocate_zeros)(void *context, size_t count, size_t size);
    void *(*resize)(void *context, void *block, size_t size);
    void (*release)(void *context, void *block);
} PyAllocator;

#define PYTHON_FUNCTIONS(X)                                                         \
    X(int, PyCompile_OpcodeStackEffectWithJump, int, int, int)                      \
    X(int, Py_AtExit, void (*)(void))                                               \
    X(void, PyMem_GetAllocator, int, PyAllocator *)                                 \
    X(void, PyMem_SetAllocator, int, PyAllocator *)                                 \
    X(void, Py_IncRef, PyObject *)                                                  \
    X(void, Py_DecRef, PyObject *)                                                  \
    X(void, PyErr_Clear, void)                                                      \
    X(void *, PyThreadState_Get, void)                                              \
    X(PyObject *, PyCMethod_New, PyMethodDef *, PyObject *, PyObject *, PyObject *) \
    X(PyObject *, PyDict_GetItemString, PyObject *, const char *)                   \
    X(PyObject *, PyImport_ImportModule, const char *)                              \
    X(PyObject *, PyList_New, ssize_t)                                              \
    X(int, PyList_Append, PyObject *, PyObject *)                                   \
    X(int, PyList_SetSlice, PyObject *, ssize_t, ssize_t, PyObject *)               \
    X(long, PyLong_AsLong, PyObject *)                                              \
    X(PyObject *, PyModule_Create2, void *, int)                                    \
    X(PyObject *, PyObject_CallMethod, PyObject *, const char *, const char *, ...) \
    X(void *, PyObject_Malloc, size_t)                                              \
    X(void, PyObject_Free, void *)                                                  \
    X(PyObject *, PyObject_GetAttrString, PyObject *, const char *)                 \
    X(int, PyObject_SetAttrString, PyObject *, const char *, PyObject *)            \
    X(PyObject *, PySys_GetObject, const char *)                                    \
    X(void *, PyGILState_GetThisThreadState, void)

typedef struct PythonApi {
#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__);
    PYTHON_FUNCTIONS(DECLARE)
#undef DECLARE
    PyObject *none;
    Vm vm; /* for the hooks, which Python calls with no argument of ours */
} PythonApi;

extern PythonApi python_api;

/* Returns false if Python lacks any of it. */
bool python_api_bind(const SeamModule *module, Python *python);

/* A variable of Python's. A program that links to one has the copy that counts. */
void *python_api_variable(const SeamModule *module, const char *name);

static inline size_t python_api_header_size(void) {
    return OBJECT_LENGTH + (size_t)python_api.vm.python->layout.header_growth;
}

static inline PyModuleDef *python_api_definition(PyObject *object) {
    return (PyModuleDef *)((char *)object + python_api_header_size());
}

/* A new reference, as a builtin returns it. */
PyObject *python_api_none(void);
