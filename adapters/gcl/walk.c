#include "walk.h"

#include <stdatomic.h>

#include "collections.h"
#include "interpreted.h"
#include "naming.h"

/* One sample on its way from the innermost frame out. */
typedef struct Charge {
    int64_t weight;
    GclFunction *self;
    bool is_evaluating; /* all frames so far are the evaluator's, which works for the next one */
} Charge;

/* The outer frames of one sample are mostly those of the last, and need no second look. */
enum { KEPT_FRAMES = 4096 };

typedef struct KeptFrame {
    uintptr_t pc;
    GclFunction *function;
    uint32_t epoch;
} KeptFrame;

GclTotal gcl_total;
static KeptFrame kept_frames[KEPT_FRAMES];
static atomic_flag lock;
static uint32_t sample_number;

bool gcl_try_lock(void) {
    return !atomic_flag_test_and_set(&lock);
}

void gcl_unlock(void) {
    atomic_flag_clear(&lock);
}

static GclFunction *function_of(const SeamWalk *walk, size_t frame, uint32_t epoch) {
    const SeamNativeFrame *native = &walk->native[frame];
    KeptFrame *kept = &kept_frames[(walk->native_count - frame) % KEPT_FRAMES];
    if (kept->pc != native->pc || kept->epoch != epoch) {
        *kept = (KeptFrame){native->pc, gcl_function_of_frame(walk->memory, native), epoch};
    }
    return kept->function;
}

static void charge_frame(Charge *charge, GclFunction *function) {
    if (!function || charge->weight == 0) {
        return;
    }
    if (!charge->self || (charge->is_evaluating && function->kind == GCL_INTERPRETED)) {
        charge->self = function;
    }
    charge->is_evaluating = charge->is_evaluating && function->interprets;
    if (function->last_sample != sample_number) {
        function->last_sample = sample_number;
        function->total += charge->weight;
    }
}

void gcl_walk(SeamWalk *walk, void *context) {
    (void)context;
    const SeamMemory *memory = walk->memory;
    if (!gcl_try_lock()) {
        return;
    }
    Charge charge = {.weight = gcl_total.is_on ? walk->weight : 0, .is_evaluating = true};
    GclBlocks blocks = gcl_blocks_open(memory);
    const uint32_t epoch = gcl_code_epoch();
    sample_number++;
    for (size_t i = 0; i < walk->native_count; i++) {
        const uintptr_t symbol = gcl_blocks_name(&blocks, &walk->native[i]);
        GclFunction *called = symbol ? gcl_function_of_symbol(memory, symbol, sample_number) : NULL;
        if (called) {
            seam_walk_push(walk, i, gcl_name_handle(called), 0, SEAM_NO_OFFSET);
            charge_frame(&charge, called);
        }
        charge_frame(&charge, function_of(walk, i, epoch));
    }
    if (charge.self) {
        charge.self->self += charge.weight;
    }
    gcl_total.time += charge.weight;
    gcl_name_some(memory, walk->weight);
    gcl_unlock();
}

static void name_all(SeamWalk *walk, void *context) {
    (void)context;
    if (gcl_try_lock()) {
        gcl_name_all(walk->memory);
        gcl_unlock();
    }
}

void gcl_finish_naming(void) {
    seam_walk_here(name_all, NULL);
}
