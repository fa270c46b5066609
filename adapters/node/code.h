/* The code that V8 has generated, found from an address in it. */
#pragma once

#include "heap.h"

typedef enum V8Tier { V8_IGNITION, V8_SPARKPLUG, V8_MAGLEV, V8_TURBOFAN, V8_IRREGEXP } V8Tier;

typedef struct V8Code {
    Tagged object;
    uintptr_t start;
    uint32_t size;
    V8Tier tier;
} V8Code;

/* Also tells Seam of the code, the first time. `range_start` is as low as it may lie. */
bool node_code_find(const Vm *vm, uintptr_t pc, uintptr_t range_start, V8Code *code);
