/* One sample: the native stack, the script frames that walkers add, and its record. */
#pragma once

#include "api/walk.h"
#include "record/handle_cache.h"

typedef enum Reach {
    REACH_ALL,
    REACH_BLOCKED, /* of another thread, from its pc and stack pointer alone */
    REACH_SCRIPT   /* with one blank native frame */
} Reach;

/* Large, and touched only as deep as the stacks go. Each thread has one. */
typedef struct Sample {
    Walk walk;
    /* Set these three before sample_take. */
    int64_t weight;
    const ucontext_t *interrupted;
    Reach reach;
    RecallLog recalls;
    WireScriptFrame script_frames[WIRE_MAX_FRAMES];
    SeamNativeFrame native_frames[WIRE_MAX_FRAMES];
} Sample;

/* Prepares the unwinder. Call it once; the rest is signal-safe. */
void sample_start(void);

/* Walks the calling thread's stacks, from the frame that `registers` describes. */
void sample_take(Sample *sample, const SeamMemory *memory, const Registers *registers);

/* Writes the sample, or counts it as lost. */
void sample_send(const Sample *sample, WireId thread, bool in_kernel);

/* Writes its frames alone, for other records to refer to by `id`. */
void sample_send_stack(const Sample *sample, WireId thread, WireId id);
