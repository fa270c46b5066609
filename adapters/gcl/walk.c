#include "walk.h"

#include "definitions.h"
#include "interpreted.h"
#include "naming.h"

/* One sample on its way from the innermost frame out. */
typedef struct Charge {
    uint32_t number;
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

bool gcl_try_lock(GclTables *tables) {
    if (atomic_exchange(&tables->is_locked, true)) {
        return false;
    }
    if (!tables->kept_frames && gcl_functions_prepare(tables) && gcl_definitions_prepare(tables)) {
        tables->kept_frames = seam_reserve(KEPT_FRAMES * sizeof(KeptFrame));
    }
    return tables->kept_frames != NULL; /* without memory it stays locked for good */
}

void gcl_unlock(GclTables *tables) {
    tables->is_locked = false;
}

static GclFunction *function_of(const Vm *vm, const SeamWalk *walk, size_t frame, uint32_t epoch) {
    const SeamNativeFrame *native = &walk->native[frame];
    KeptFrame *kept = &vm->process->tables.kept_frames[(walk->native_count - frame) % KEPT_FRAMES];
    if (kept->pc != native->pc || kept->epoch != epoch) {
        *kept = (KeptFrame){native->pc, gcl_function_of_frame(vm, native), epoch};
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
    if (function->last_sample != charge->number) {
        function->last_sample = charge->number;
        function->total += charge->weight;
    }
}

void gcl_walk(SeamWalk *walk, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    GclTables *tables = &vm->process->tables;
    if (!vm->process->is_ready || !gcl_try_lock(tables)) {
        return;
    }
    Charge charge = {.number = ++tables->sample_number,
                     .weight = tables->is_counting ? walk->weight : 0,
                     .is_evaluating = true};
    GclBlocks blocks = gcl_blocks_open(vm, walk_thread_pointer(walk));
    const uint32_t epoch = vm->process->epoch;
    for (size_t i = 0; i < walk->native_count; i++) {
        const uintptr_t symbol = gcl_blocks_name(&blocks, &walk->native[i]);
        GclFunction *called = symbol ? gcl_function_of_symbol(vm, symbol, charge.number) : NULL;
        if (called) {
            seam_walk_push(walk, i, gcl_name_handle(called), 0, SEAM_NO_OFFSET);
            charge_frame(&charge, called);
        }
        charge_frame(&charge, function_of(vm, walk, i, epoch));
    }
    if (charge.self) {
        charge.self->self += charge.weight;
    }
    tables->counted_time += charge.weight;
    /* For a blocked thread, the work costs the program nothing, and no later sample may come. */
    if (!walk->thread) {
        gcl_name_some(vm, walk->weight);
    } else if (!walk->interrupted) {
        gcl_name_all(vm);
    }
    gcl_unlock(tables);
}

void gcl_catch_up(SeamWalk *walk, void *context) {
    GclProcess *process = context;
    if (process->is_unhooked && gcl_try_lock(&process->tables)) {
        gcl_name_all(&(Vm){walk->memory, process});
        process->epoch++;
        gcl_unlock(&process->tables);
    }
}
