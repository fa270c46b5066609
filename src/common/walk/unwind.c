#include "walk/unwind.h"

#include "arch/frames.h"
#include "walk/deep.h"
#include "walk/step.h"

enum { MAX_DEPTH = 1 << 22 };

uintptr_t unwind_register(const SeamMemory *memory, const NativeStack *stack, size_t frame,
                          unsigned kept) {
    /* It is where the nearest callee that changed it has saved it. */
    for (; frame > 0; frame--) {
        const FrameNote *callee = unwind_note(&stack->frames[frame - 1]);
        uintptr_t value = 0;
        if (callee->snapshot) {
            return callee->snapshot < UNWIND_MAX_SNAPSHOTS
                       ? stack->snapshots[callee->snapshot][kept]
                       : 0;
        }
        if (callee->slots[kept]) {
            return memory->read(memory, stack->frames[frame].sp - callee->slots[kept] * WORD,
                                &value, WORD)
                       ? value
                       : 0;
        }
    }
    return stack->snapshots[0][kept];
}

/* `base` holds the stack pointer. Returns false if step_quickly has to stop here. */
static inline bool find_unusual_base(const Walk *walk, const FrameNote *note, uintptr_t *base) {
    if (note->kind != RULE_SIMPLE ||
        ((note->flags & RULE_UNLOADABLE) && note->module != walk->module.id) ||
        ((note->flags & RULE_GIVEN) && note->version != walk->entry_version)) {
        return false;
    }
    if (!(note->flags & RULE_BASED_ON_FP)) {
        return true;
    }
    const bool is_sane = walk->fp - *base <= FRAMES_LARGEST && walk->fp % WORD == 0;
    *base = walk->fp;
    return is_sane;
}

/*
 * Nearly all steps are made here: by a simple rule that is cached, within a page of stack that has
 * been read before. Returns the first frame that needs more, or `last`.
 */
__attribute__((noinline)) static SeamNativeFrame *step_quickly(Walk *walk, SeamNativeFrame *frame,
                                                               const SeamNativeFrame *last) {
    RuleCache *cache = walk->unwinder->cache;
    const uintptr_t proven_end = walk->proven_end;
    uintptr_t after_pc = frame->pc + 1;
    uintptr_t sp = frame->sp;
    if (sp < walk->proven_start || sp > proven_end || sp % WORD != 0) {
        return frame;
    }
    for (; frame < last; frame++) {
        const uintptr_t pc = after_pc - 1;
        const RuleEntry *entry = rule_cache_entry(cache, after_pc);
        const FrameNote *note = &entry->rule.note;
        uintptr_t base = sp;
        if (!rule_entry_is_for(entry, pc)) {
            break;
        }
        if (__builtin_expect(note->kind != RULE_SIMPLE || note->flags, 0) &&
            !find_unusual_base(walk, note, &base)) {
            break;
        }
        const uintptr_t *return_address = (const uintptr_t *)(base + entry->rule.return_offset);
        const uintptr_t *cfa = return_address + note->return_slot;
        if ((uintptr_t)cfa > proven_end) {
            break;
        }
        const size_t fp_slot = note->slots[ARCH_KEPT_FP];
        frame->function = pc - entry->rule.function_offset;
        *note_of(frame) = *note;
        if (!rule_entry_is_still_for(entry, pc)) {
            break;
        }
        after_pc = arch_strip(*return_address);
        if (fp_slot) {
            walk->fp = *(cfa - fp_slot);
        }
        frame[1].pc = after_pc - 1;
        frame[1].sp = sp = (uintptr_t)cfa;
    }
    return frame;
}

static Step step_slowly(Walk *walk, SeamNativeFrame *frame) {
    Rule rule;
    walk_find_rule(walk, frame->pc, &rule);
    frame->function = frame->pc - rule.function_offset;
    *note_of(frame) = rule.note;
    if (frame->pc + 1 == walk->unwinder->context_return) {
        /* No call comes before this return address: it is the first byte of its function. */
        frame->function = ++frame->pc;
        return STEP_OUTERMOST;
    }
    if (rule.note.kind == RULE_SIMPLE && step_guardedly(walk, frame, rule.return_offset)) {
        return STEP_MADE;
    }
    if (ARCH_HAS_LINK && rule.note.kind == RULE_LINKED) {
        return step_by_link(walk, frame, rule.return_offset);
    }
    if (rule.note.kind == RULE_OVERRIDDEN && step_by_runtime(walk, frame)) {
        return STEP_MADE;
    }
    if (rule.note.kind == RULE_OUTERMOST) {
        return STEP_OUTERMOST;
    }
    return rule.note.kind == RULE_NONE ? step_without_entry(walk, frame)
                                       : step_by_entry(walk, frame, 0);
}

/* A frame with no function is named from the code registry, as generated code should be. */
static void forget_given_functions(NativeStack *stack) {
    for (SeamNativeFrame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
        frame->function = note_of(frame)->flags & RULE_GIVEN ? 0 : frame->function;
    }
}

void unwind_stack(const Unwinder *unwinder, const Registers *registers, NativeStack *stack) {
    Walk walk; /* not zeroed as a whole: that would cost as much as several frames */
    walk.unwinder = unwinder;
    walk.stack = stack;
    walk.module = (UnwindModule){0};
    walk.proven_start = walk.proven_end = 0;
    walk.interrupted = registers;
    walk.stack_switches = walk.snapshot_count = 0;
    walk.entry_version = NO_VERSION;

    SeamNativeFrame *frames = stack->frames;
    const SeamNativeFrame *last = frames + stack->capacity - 1;
    SeamNativeFrame *frame = frames;
    size_t dropped = 0;
    Step step = STEP_MADE;
    walk_arrive(&walk, frame, registers);
    while ((step = step_slowly(&walk, frame)) == STEP_MADE && dropped < MAX_DEPTH) {
        frame = step_quickly(&walk, frame + 1, last);
        if (frame == last) {
            frame = frames + deep_cut(frames, sizeof *frames, stack->capacity, stack->capacity) - 1;
            dropped += (size_t)(last - frame);
        }
    }
    if (frame > frames && frame->pc + 1 < SMALLEST_PAGE) {
        step = frame->pc + 1 == 0 ? STEP_OUTERMOST
                                  : STEP_LOST; /* fiber libraries end a stack with zero */
        frame--;
    }
    stack->count = (size_t)(frame - frames) + 1;
    stack->is_cut = dropped > 0;
    if (stack->is_cut) {
        stack->count = deep_cut(frames, sizeof *frames, stack->count, stack->capacity);
    }
    stack->is_whole = step == STEP_OUTERMOST;
    if (walk.entry_version != NO_VERSION) {
        forget_given_functions(stack);
    }
}
