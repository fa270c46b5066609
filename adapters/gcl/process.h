/* The adapter's context: what it knows of one process's GCL. */
#pragma once

#include "address_map.h"
#include "kit/memory.h"
#include <stdatomic.h>

typedef int GclHook(void);

/* Addresses of variables, but where it says otherwise. */
typedef struct GclImage {
    uintptr_t start; /* the bounds of the executable's own code; all else is in the heap */
    uintptr_t end;
    uintptr_t nil;        /* the object */
    uintptr_t funcall;    /* the function, which also runs interpreted ones */
    uintptr_t linkers[4]; /* the functions that bind a call in loaded code to its callee */
    uintptr_t heap_start;
    uintptr_t heap_end;
    uintptr_t relocatable_start; /* the bounds of the first of two equal halves */
    uintptr_t relocatable_end;
    uintptr_t relocatable_next;
    uintptr_t packages;
    uintptr_t system_package;
    uintptr_t frames_bottom; /* of the stack of blocks and catches */
    uintptr_t frames_top;
    uintptr_t before_collection; /* a GclHook */
    uintptr_t after_collection;
    uintptr_t collected_type;
    uintptr_t is_saving;
    uintptr_t stack_limit;   /* of Lisp's arguments and variables */
    uintptr_t profile_array; /* holds the symbol si::*profile-array* */
} GclImage;

/* GCL's c_table. The global symbols are sorted by name, and the local ones follow them. */
typedef struct SymbolTable {
    uintptr_t globals;
    uint32_t global_count;
    uintptr_t locals;
    uint32_t local_count;
} SymbolTable;

/* How far naming.c has come. */
typedef struct GclNaming {
    int64_t debt; /* nanoseconds of work that the program's running time has not made up for yet */
    size_t first_unnamed;
    size_t first_untried;
    size_t scanned_count; /* of the functions that had been met at the last scan */
} GclNaming;

/* What walks have found. The program and the command each have their own. */
typedef struct GclTables {
    /*
     * Guards the rest. Nobody waits for it, because its holder may be the code that a signal has
     * interrupted: such a sample has no interpreted frames.
     */
    atomic_bool is_locked;
    GclAddressMap function_map;
    struct GclFunction *functions;
    GclAddressMap definition_map;
    struct Found *definitions;
    uint32_t scan_count;
    struct KeptFrame *kept_frames;
    uint32_t sample_number;
    GclNaming naming;
    /* The figures of seam.lisp, beside those of each GclFunction. */
    atomic_bool is_counting;
    int64_t counted_time;
} GclTables;

typedef struct GclProcess {
    GclImage image;
    SymbolTable symbols;
    atomic_bool is_ready; /* those two are whole */
    /* Goes up whenever code can be freed. While it stays, code that has run stays where it is. */
    atomic_uint epoch;
    bool is_unhooked; /* no hook tells of collections, so the epoch goes up now and then */
    GclTables tables; /* it comes last, and is not copied */
} GclProcess;

/* A GCL, and the means to read it. */
typedef struct Vm {
    const SeamMemory *memory;
    GclProcess *process;
} Vm;
