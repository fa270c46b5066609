/*
 * How a stack too deep for its array is cut. Frames arrive innermost first. The innermost half
 * of the array stays, and so do the outermost frames, so that callers' totals hold.
 */
#pragma once

#include <stddef.h>
#include <string.h>

/* The index of the first frame outside the cut. */
static inline size_t deep_cut_index(size_t capacity) {
    return capacity / 2;
}

/*
 * Drops the frames between the cut and the latest three eighths of `capacity`, and returns the new
 * count. Call it whenever the array is full, and once more at the end if it ever was.
 */
static inline size_t deep_cut(void *frames, size_t frame_size, size_t count, size_t capacity) {
    const size_t inner = deep_cut_index(capacity);
    const size_t outer = capacity / 8 * 3;
    char *bytes = frames;
    memmove(bytes + inner * frame_size, bytes + (count - outer) * frame_size, outer * frame_size);
    return inner + outer;
}
