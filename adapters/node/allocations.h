/* Counts the objects on each isolate's heap, for --alloc. */
#pragma once

#include "process.h"

typedef struct Isolate Isolate;

/* Returns false if they cannot be counted in this process. Without it the next two do nothing. */
bool node_allocations_prepare(V8Process *process, const SeamModule *module);

/* On the isolate's thread, once the isolate is whole. */
void node_allocations_start(Isolate *isolate);

/* On that thread, before each collection that marks the heap. */
void node_allocations_check(void);

void node_allocations_warn(void);
