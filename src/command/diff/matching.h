/*
 * Finds the same function in profiles of different builds, where its line or its file may differ.
 */
#pragma once

#include "analysis/selection.h"

/* Numbers from 1 the functions that the runs show. One run's functions never share a number. */
typedef struct Matching {
    uint32_t **numbers; /* by run, and then by FunctionId; zero for one that is not shown */
    size_t run_count;
    uint32_t count;
} Matching;

Matching matching_compute(const Selection *runs, size_t run_count);
void matching_free(Matching *matching);
