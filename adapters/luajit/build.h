/* What calibration learns of one compiled copy of LuaJIT, which may have no symbols but its API. */
#pragma once

#include "builtins.h"

typedef struct Build {
    _Atomic uintptr_t
        interpreter; /* all the assembly is one function; zero until the rest is set */
    uintptr_t code_start;
    uintptr_t code_end;
    Allocator *allocate; /* the one that luaL_newstate gives */
    /* Offsets from global_State. */
    size_t registry;
    size_t trace_base;    /* the base of the running trace's frame, or zero */
    size_t trace_table;   /* zero if it has no JIT */
    uint8_t first_header; /* the opcode FUNCF */
    char version[32];
    BuiltinNames builtin_names;
} Build;

/* Runs a private state to fill `build` in and mark the VM's code. Returns why not, or NULL. */
const char *luajit_calibrate(Build *build, const SeamModule *module);

/* Has every state that the module makes from now on report its blocks, or warns that it cannot. */
void luajit_report_allocations(const Build *build, const SeamModule *module);

/* Their context is a Build. */
SeamWalker luajit_walk;
SeamUnwinder luajit_unwind;

/* One state of a build, and the means to read it. */
typedef struct Vm {
    const Build *build;
    const SeamMemory *memory;
    uintptr_t global;
} Vm;

/* Reports its sizes, unless that was done a moment ago. */
void luajit_measure(const Vm *vm);
