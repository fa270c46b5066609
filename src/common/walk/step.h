/* One walk in progress, and the ways to get from a frame to its caller. Private to this folder. */
#pragma once

#include "walk/unwind.h"

enum { SMALLEST_PAGE = 4096, WORD = sizeof(uintptr_t), NO_VERSION = -1 };

/* Only a signal frame or a runtime's change of stack may move down, and so make a walk circle. */
enum { MAX_STACK_SWITCHES = 64 };

typedef enum Step { STEP_MADE, STEP_OUTERMOST, STEP_LOST } Step;

typedef struct Walk {
    const Unwinder *unwinder;
    NativeStack *stack;
    uintptr_t fp;        /* of the frame that has been reached */
    UnwindModule module; /* the last one looked up, which is known to be loaded */
    /* For a CFA in this range, the words below it can be loaded without a guard. */
    uintptr_t proven_start;
    uintptr_t proven_end;
    /* All registers of the last interrupted frame. A frame that made a call has only kept ones. */
    const Registers *interrupted;
    Registers before_signal;
    unsigned stack_switches;
    unsigned snapshot_count;
    int entry_version; /* as in FrameNote, once a runtime has given an entry in this walk */
} Walk;

static inline FrameNote *note_of(SeamNativeFrame *frame) {
    return (FrameNote *)frame->reserved;
}

/* Makes `frame` the one that `registers` describes, and returns the number of its snapshot. */
static inline unsigned walk_arrive(Walk *walk, SeamNativeFrame *frame, const Registers *registers) {
    frame->pc = registers->values[ARCH_PC];
    frame->sp = registers->values[ARCH_SP];
    walk->fp = registers->values[arch_kept_registers[ARCH_KEPT_FP]];
    if (walk->snapshot_count == UNWIND_MAX_SNAPSHOTS) {
        return UNWIND_MAX_SNAPSHOTS;
    }
    for (int kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        walk->stack->snapshots[walk->snapshot_count][kept] =
            registers->values[arch_kept_registers[kept]];
    }
    return walk->snapshot_count++;
}

static inline bool walk_was_interrupted(const Walk *walk, const SeamNativeFrame *frame) {
    return frame->sp == walk->interrupted->values[ARCH_SP] &&
           frame->pc == walk->interrupted->values[ARCH_PC];
}

Registers walk_registers_of(const Walk *walk, const SeamNativeFrame *frame);

/* `rule` holds the cached one, if there is one. */
void walk_refresh_rule(Walk *walk, uintptr_t pc, bool is_cached, Rule *rule);

static inline void walk_find_rule(Walk *walk, uintptr_t pc, Rule *rule) {
    const bool is_cached = rule_cache_get(walk->unwinder->cache, pc, rule);
    if (is_cached && !(rule->note.flags & (RULE_UNLOADABLE | RULE_GIVEN))) {
        return;
    }
    if (!is_cached || (rule->note.flags & RULE_UNLOADABLE)) {
        walk_refresh_rule(walk, pc, is_cached, rule);
    }
    if ((rule->note.flags & RULE_GIVEN) && rule->note.version != walk->entry_version) {
        *rule = (Rule){.note = {.module = rule->note.module, .kind = RULE_NONE}};
    }
}

/* Each of these fills in the pc and sp of `frame[1]`. */

/* By the simple rule in the frame's note, through the guard. It proves a page of the stack. */
bool step_guardedly(Walk *walk, SeamNativeFrame *frame, uint32_t return_offset);

/* By the linked rule in the frame's note. */
Step step_by_link(Walk *walk, SeamNativeFrame *frame, uint32_t return_offset);

/* Runs the unwind entry at `address` in full. With zero, it is the module's entry for the frame. */
Step step_by_entry(Walk *walk, SeamNativeFrame *frame, uintptr_t address);

/* To the frame that a signal interrupted, which had these registers. */
Step step_out_of_signal(Walk *walk, SeamNativeFrame *frame, const Registers *registers);

/* These are in improvise.c. */
bool step_by_runtime(Walk *walk, SeamNativeFrame *frame);
Step step_by_guess(Walk *walk, SeamNativeFrame *frame);
Step step_without_entry(Walk *walk, SeamNativeFrame *frame);
