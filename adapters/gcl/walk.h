/* What happens at each sample: interpreted frames, names for new code, and Lisp's own figures. */
#pragma once

#include <seam/runtime.h>

/* The figures of seam.lisp, beside those of each GclFunction. */
typedef struct GclTotal {
    _Atomic bool is_on;
    int64_t time;
} GclTotal;

extern GclTotal gcl_total;

/*
 * Guards all the adapter's tables. Nobody waits for it, because its holder may be the code that a
 * signal has interrupted: such a sample has no interpreted frames.
 */
bool gcl_try_lock(void);
void gcl_unlock(void);

SeamWalker gcl_walk;

/* Names all code that still waits for it. Not for a signal handler. */
void gcl_finish_naming(void);
