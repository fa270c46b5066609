/*
 * A line on standard error that shows how long work is going. It appears only on a terminal, and
 * only after a second. Outside progress_begin and progress_end, the others show nothing.
 */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

void progress_begin(void);

/* Starts a step such as "reading", of `total` units. Zero is an unknown number. */
void progress_step(const char *action, size_t total);

extern atomic_size_t progress_done;

/* It is cheap enough to call for every line of a file. */
static inline void progress_advance(size_t done) {
    atomic_store_explicit(&progress_done, done, memory_order_relaxed);
}

/* Erases the line. It does nothing if there has been no progress_begin since the last. */
void progress_end(void);
