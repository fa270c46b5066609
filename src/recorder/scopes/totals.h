/* This process's figures by name, summed over threads and call paths. */
#pragma once

#include "scopes/snapshot.h"

#include <seam/runtime.h>

typedef struct Row {
    const char *prefix; /* these are empty where there is none */
    const char *separator;
    const char *name;
    const char *file;
    uint32_t line;
    uint32_t variant;
    bool has_namesake;
    WireNodeKind kind;
    SeamFigures figures;
    int64_t last_tick;
} Row;

typedef struct Totals {
    Snapshot snapshot; /* which the rows' strings point into */
    Row *rows;         /* by name */
    size_t count;
    const WireFunction **functions; /* by id */
    size_t function_count;
    int64_t counted_cost; /* of a thousand probes, in ticks */
    int64_t timed_cost;
} Totals;

/* It has no rows if memory is short. */
Totals totals_take(void);
void totals_free(Totals *totals);

static inline bool row_is_measure(const Row *row) {
    return wire_kind_is_measure(row->kind);
}
