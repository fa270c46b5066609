/* The stacks of a selection as they are shown: a prefix tree without the frames that fold away. */
#pragma once

#include "analysis/selection.h"

/* It is an interner's key. */
typedef struct Frame {
    uint32_t parent;
    uint32_t id; /* of a function or of a location, as FrameDetail says */
} Frame;

typedef enum FrameDetail { FRAMES_BY_FUNCTION, FRAMES_BY_LOCATION } FrameDetail;

/* Frames are numbered from 1, each after its parent. */
typedef struct Frames {
    Interner rows;
    uint32_t *of_stack; /* by StackId: its innermost frame, or zero if no cost is on or under it */
} Frames;

Frames frames_compute(const Selection *selection, FrameDetail detail);
void frames_free(Frames *frames);

static inline uint32_t frames_count(const Frames *frames) {
    return interner_count(&frames->rows);
}

static inline const Frame *frames_at(const Frames *frames, uint32_t frame) {
    return interner_key(&frames->rows, frame);
}

typedef ARRAY(uint32_t) FrameChain;

/* Sets `chain` to a stack's frames, the innermost first. */
void frames_list(const Frames *frames, StackId stack, FrameChain *chain);
