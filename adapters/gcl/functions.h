/* Each sampled function in GCL, Lisp or C, with its time. The caller holds the walk's lock. */
#pragma once

#include "code.h"
#include "objects.h"

typedef enum GclKind {
    GCL_FOREIGN,     /* in a library */
    GCL_LINKED,      /* in the executable: GCL's C, and the Lisp that it was built with */
    GCL_LOADED,      /* in the heap */
    GCL_INTERPRETED, /* `code.start` is its symbol */
    GCL_FREED,
} GclKind;

typedef struct GclFunction {
    GclCode code;
    GclKind kind;
    bool is_named;   /* in the profile, as well as here */
    bool interprets; /* it is part of the evaluator */
    SeamFunction handle;
    /* For telling it from a later function at the same address. */
    uintptr_t symbol;
    uint64_t hash;
    uint32_t checked; /* in this epoch if it is loaded, and in this sample if it is interpreted */
    /* In nanoseconds. */
    uint32_t last_sample;
    int64_t self;
    int64_t total;
    GclName name;
} GclFunction;

/* These are NULL if there is no room for one more. */
GclFunction *gcl_function_of_frame(const Vm *vm, const SeamNativeFrame *frame);
GclFunction *gcl_function_of_symbol(const Vm *vm, uintptr_t symbol, uint32_t sample);

/* In the order that they were met, from zero. NULL past the last. */
GclFunction *gcl_function_at(GclTables *tables, size_t index);

/* Call it before the rest. Returns false if there is no memory. */
bool gcl_functions_prepare(GclTables *tables);
