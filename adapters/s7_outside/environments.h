/*
 * Finds the call that an environment belongs to. s7 calls an environment a let. `define` gives each
 * function a let of its own, which has its name. Every let that is made in a call of the function
 * leads outward to that one.
 */
#pragma once

#include <seam/runtime.h>

#include "s7/layout.h"

/* One walk's view of one interpreter. */
typedef struct S7Reader {
    const SeamMemory *memory;
    const S7Layout *layout;
    uintptr_t scheme;
    size_t lets_left; /* bounds the whole walk, since lets that are read torn may form a loop */
} S7Reader;

typedef struct S7Call {
    bool is_unreadable;
    uintptr_t function_let; /* zero at the top level */
    uintptr_t call_let;     /* the let just inside that, or zero if the call runs in that itself */
} S7Call;

/* Whether that address holds a cell of that type. */
bool s7_outside_has_type(const S7Reader *reader, uintptr_t cell, uint8_t type);

S7Call s7_outside_find_call(S7Reader *reader, uintptr_t let);

/* Whether it is the call in which `sort!` runs its comparison. That let is current for the whole
 * sort. */
bool s7_outside_is_comparison(const S7Reader *reader, S7Call call);

/* Zero if it cannot be read. */
SeamFunction s7_outside_function_of(S7Reader *reader, uintptr_t function_let);
