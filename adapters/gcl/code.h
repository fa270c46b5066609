/*
 * Machine code in the heap. GCL loads all sections of an object file into one block: text, data,
 * and last an .eh_frame that nothing registers. That gives each function's bounds and its frame.
 */
#pragma once

#include "image.h"

/* One C function of a loaded file. */
typedef struct GclCode {
    uintptr_t start;
    uintptr_t end;
    uintptr_t entry; /* in .eh_frame */
} GclCode;

/* These keep no state of their own, so they need no lock. */
bool gcl_code_at(const Vm *vm, uintptr_t pc, GclCode *code);
SeamUnwinder gcl_unwind;

uint64_t gcl_code_hash(const Vm *vm, const GclCode *code);

/* Whether it is one of the stubs through which a file calls the functions of others. */
bool gcl_code_is_link(const Vm *vm, const GclCode *code);

/* Every function that is called on Lisp's stack does, unless it only wraps another. */
bool gcl_code_checks_stack(const Vm *vm, const GclCode *code);

/* What a function that no symbol names is to another one of its file. */
typedef enum GclUse { GCL_UNUSED, GCL_CALLED, GCL_REFERRED_TO } GclUse;

/* Finds the shortest other function that uses `code`. Adds the bytes that it reads to `work`. */
GclUse gcl_code_user(const Vm *vm, const GclCode *code, GclCode *user, size_t *work);
