/* Self costs by opcode, over the listed functions. */
#pragma once

#include "analysis/flat.h"

typedef struct OpcodeCost {
    StringId opcode; /* zero for the bytecodes of functions that have no listing */
    Cost self;
    int64_t layers[LAYER_COUNT];
} OpcodeCost;

typedef ARRAY(OpcodeCost) Opcodes;

/* By name for SORT_NAME, and otherwise the dearest first. The caller frees the array. */
Opcodes opcodes_compute(const Selection *selection, SortKey key);
