/* The record that says which file a function's relative path means. No file stores this record. */
#pragma once

#include "wire/wire.h"

enum { WIRE_MAX_LOADS = 7 };

/* The runtime has opened the path in one working directory. */
typedef struct WireLoad {
    WireId id;
    uint16_t depth;       /* how many files of that path were running their top level then */
    uint16_t is_repeated; /* it opened this file more than once */
} WireLoad;

/* Strings: the path, and WIRE_MAX_LOADS working directories, one for each load. */
typedef struct WireLoads {
    WireId function;
    uint16_t count;
    uint16_t is_partial;            /* there were more loads than these */
    uint64_t object;                /* as in SeamFunctionInfo */
    WireLoad loads[WIRE_MAX_LOADS]; /* those before the function's definition, the latest first */
} WireLoads;

/* A file's own code has no first line, or else starts the file and has a title such as <module>. */
static inline bool wire_is_top_level(const char *name, uint32_t line) {
    return line == 0 || (line == 1 && name && name[0] == '<');
}
