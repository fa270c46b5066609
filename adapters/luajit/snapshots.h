/* A LuaJIT trace's snapshots: the places at which it can go back to the interpreter. */
#pragma once

#include "stack.h"

/* One snapshot, and the frame that the interpreter would go on in. */
typedef struct Resumption {
    Snapshot snapshot;
    uintptr_t instruction;
    size_t distance; /* of that frame's base from the trace's */
} Resumption;

bool luajit_read_resumption(const Vm *vm, const Trace *trace, uint32_t index,
                            Resumption *resumption);

/* The instruction that the machine code after a snapshot starts with, or zero. */
uintptr_t luajit_snapshot_instruction(const Vm *vm, const Trace *trace, uint32_t index);
