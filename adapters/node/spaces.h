/* Where V8's machine code lies. Each isolate, and so each worker, has a range of its own. */
#pragma once

#include "process.h"

typedef struct V8Place {
    enum { V8_ELSEWHERE, V8_BUILTIN, V8_GENERATED } kind;
    uintptr_t range_start; /* of generated code */
    uintptr_t original;    /* for a builtin, the same place in the module */
} V8Place;

/* The builtins, among them the interpreter, as they lie in the module. Call this first. */
void node_spaces_set_builtins(V8Process *process, V8Range builtins);

/*
 * `builtins` is where this isolate runs them: it maps a copy into its range if the module is too
 * far away for short calls. Returns false if there are too many isolates.
 */
bool node_spaces_add(V8Process *process, V8Range code, uintptr_t builtins);

/* Puts the builtins from `first`, an address in the module, in the script layer. */
void node_spaces_mark_interpreter(V8Process *process, uintptr_t first);

V8Place node_spaces_find(V8Process *process, uintptr_t pc);

/* The same, but where no hook reports the isolates it also looks for a space that has `pc`. */
V8Place node_spaces_discover(const Vm *vm, uintptr_t pc);

enum { V8_HEAP_PAGE = 256 << 10 };

/* Whether a copy of the builtins starts at `address`. */
bool node_spaces_is_copy(const Vm *vm, uintptr_t address);
