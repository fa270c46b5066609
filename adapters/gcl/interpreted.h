/*
 * Finds calls of interpreted functions. GCL's funcall opens a block of the function's name, on a
 * stack whose entries each hold a jmp_buf: so the entry says which C frame it belongs to. The
 * stack of calls that GCL's debugger shows has no such link, and misses some calls.
 */
#pragma once

#include "image.h"

typedef struct GclBlocks {
    const Vm *vm;
    uintptr_t secret;
    uintptr_t bottom;
    uintptr_t next;
} GclBlocks;

GclBlocks gcl_blocks_open(const Vm *vm, uintptr_t thread_pointer);

/* The name of the function that a native frame interprets, or zero. Ask from the innermost out. */
uintptr_t gcl_blocks_name(GclBlocks *blocks, const SeamNativeFrame *frame);
