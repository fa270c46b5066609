/* The samples of a pprof file: each differs from the others, and there are no more than a limit. */
#pragma once

#include "analysis/selection.h"

typedef struct PprofLine {
    FunctionId function; /* zero stands for the calls that a limit has joined */
    uint32_t line;
} PprofLine;

typedef struct PprofLocation {
    uint64_t address;
    uint64_t count;
    PprofLine lines[]; /* from the innermost inlined function on */
} PprofLocation;

typedef struct PprofNode {
    uint32_t parent; /* zero at the root */
    uint32_t location;
} PprofNode;

typedef struct PprofSample {
    uint32_t node;
    uint32_t layer;
    StringId thread;
    uint32_t pid;
    uint32_t tid;
} PprofSample;

typedef struct PprofSamples {
    Interner locations; /* of PprofLocation */
    Interner nodes;     /* of PprofNode */
    Interner rows;      /* from a PprofSample to a value for each metric */
    bool has_joined_calls;
} PprofSamples;

/* Each is the one before with less. */
typedef enum PprofDetail { PPROF_ALL, PPROF_NO_ADDRESSES, PPROF_NO_THREADS } PprofDetail;

/* Whatever is joined, each layer keeps a sample. */
enum { PPROF_LEAST_LIMIT = LAYER_COUNT };

/*
 * To keep to `limit`, unless that is zero, it lowers `detail`, and then joins the calls that are
 * smallest by the last metric. Every total stays the same.
 */
PprofSamples pprof_samples_collect(const Selection *metrics, size_t metric_count,
                                   PprofDetail detail, size_t limit);

void pprof_samples_free(PprofSamples *samples);
