/* What calibration learns of one compiled copy of LuaJIT, which may have no symbols but its API. */
#pragma once

#include "builtins.h"

#define LUAJIT_REQUIREMENTS                                                                 \
    "Seam reads LuaJIT 2.1 from April 2021 on, with 64-bit references, string buffers and " \
    "unwind tables."

/* It is the adapter's context. */
typedef struct Build {
    _Atomic uintptr_t
        interpreter; /* all the assembly is one function; zero until the rest is set */
    uintptr_t code_start;
    uintptr_t code_end;
    bool is_unread;      /* it is too old, so only its traces are unwound */
    bool is_unhooked;    /* there is no calibration, so inspect.c fills in what it can */
    Allocator *allocate; /* the one that luaL_newstate gives */
    /* Offsets from global_State. */
    size_t registry;
    size_t trace_base;     /* the base of the running trace's frame, or zero */
    size_t trace_table;    /* zero if it has no JIT */
    uint8_t first_header;  /* the opcode FUNCF */
    uintptr_t chunk_texts; /* see lua/common/chunk_texts.h */
    _Atomic int64_t next_measure;
    char version[32];
    BuiltinNames builtin_names;
} Build;

/* One state of a build, and the means to read it. */
typedef struct Vm {
    const Build *build;
    const SeamMemory *memory;
    uintptr_t global;
} Vm;
