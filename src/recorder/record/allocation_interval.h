/*
 * How many bytes lie between two sampled allocations. The mean follows the program, but only what
 * it has done so far, and each sample is weighed by the mean that it was drawn with: so the
 * estimates stay unbiased.
 */
#pragma once

#include <stdint.h>

/* The mean for the next draw, in this process. */
uint64_t allocation_interval(void);

/*
 * Takes the processor's ticks that a sample's stack took to walk. Returns how many times longer the
 * thread's next interval must be: a deep stack gets fewer samples, which each stand for more.
 */
uint64_t allocation_interval_note_walk(int64_t cost);

void allocation_interval_note_sample(uint64_t size, uint64_t interval);

/* An exponential variate, at least one. It keeps off the program's floating-point flags. */
uint64_t allocation_interval_draw(uint64_t interval, uint64_t random);
