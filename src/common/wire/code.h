/* The records of generated code's life. Each holds in its address space from its time on. */
#pragma once

#include "wire/wire.h"

/* Strings: name, tier. */
typedef struct WireCodeLoad {
    WireId process;
    WireId function;
    WireId places; /* a blob of SeamCodePlaces, or zero */
    WireId bytes;  /* a blob, or zero */
    int64_t time;
    uint64_t start;
    uint32_t length;
    uint32_t flags;
} WireCodeLoad;

typedef struct WireCodeChange {
    WireId process;
    int64_t time;
    uint64_t from;
    uint64_t to; /* zero: it is unloaded */
} WireCodeChange;
