/* The adapter's context: what it knows of one process's Python. */
#pragma once

#include <stdatomic.h>

#include "kit/memory.h"
#include "layouts.h"

typedef struct Opcode {
    uint16_t name; /* where it is in the release's instruction set */
    char operand;  /* zero if the opcode is unknown */
    uint8_t caches;
    uint8_t plain; /* the opcode that it is a form of */
    uint8_t role;
} Opcode;

/* Python's variables that the walker needs. */
#define PYTHON_VARIABLES(X)                                                    \
    X(runtime, "_PyRuntime")                                                   \
    X(code_type, "PyCode_Type")                                                \
    X(builtin_type, "PyCFunction_Type")                                        \
    X(method_type, "PyCMethod_Type") /* of a builtin that is told its class */ \
    X(descriptor_type, "PyMethodDescr_Type")                                   \
    X(coroutine_type, "PyCoro_Type")                                           \
    X(generator_type, "PyGen_Type")                                            \
    X(async_generator_type, "PyAsyncGen_Type")                                 \
    X(frame_type, "PyFrame_Type")                                              \
    X(set_type, "PySet_Type")                                                  \
    X(list_type, "PyList_Type")                                                \
    X(type_type, "PyType_Type")

/* A C function of Python's, and the hook that its builtin calls in its place. */
typedef struct WrappedBuiltin {
    uintptr_t wrapper;
    uintptr_t original;
} WrappedBuiltin;

/* An object of the greenlet extension, and the identity of the thread that made it. */
typedef struct GreenletSlot {
    uintptr_t object;
    uintptr_t thread;
} GreenletSlot;

typedef struct Python {
    Layout layout;
    uintptr_t start; /* of its program or library */
    uintptr_t end;
    uintptr_t greenlet_start; /* of that extension, once it is loaded */
    uintptr_t greenlet_end;
#define DECLARE(field, name) uintptr_t field;
    PYTHON_VARIABLES(DECLARE)
#undef DECLARE

    /* The hooks set these, so they are zero in a process that has no recorder. */
    uintptr_t condition_waits[2]; /* libc's two */
    uintptr_t stack_effects;      /* see python_tabulate_effects */
    uintptr_t self_offset;    /* from the thread pointer to pthread_self's result: zero on x86-64 */
    uintptr_t greenlet_slots; /* a hash table */
    size_t greenlet_slot_count;
    uintptr_t profile_function; /* ours, if each thread should have it */
    WrappedBuiltin wrapped_builtins[3];
    uint32_t unhooked_samples; /* that have found none, since an interpreter last started */
    atomic_bool has_warned_of_counts;

    Opcode opcodes[UINT8_MAX + 1];
} Python;

/* A Python, and the means to read it. */
typedef struct Vm {
    const SeamMemory *memory;
    Python *python;
} Vm;

static inline bool vm_has_code(const Vm *vm, uintptr_t address) {
    return address - vm->python->start < vm->python->end - vm->python->start;
}
