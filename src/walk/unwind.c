#include "walk/unwind.h"

#include "walk/deep.h"

enum {
    SMALLEST_PAGE = 4096,
    MAX_DEPTH = 1 << 22,
    /* Only a signal frame may move down the stack, so only these could make a walk circle. */
    MAX_SIGNAL_FRAMES = 64,
};

typedef enum Step { STEP_MADE, STEP_OUTERMOST, STEP_LOST } Step;

typedef struct Walk {
    const Unwinder *unwinder;
    UnwindModule module; /* the last one looked up, which is known to be loaded */
    /* For a CFA in this range, the words below it can be loaded without a guard. */
    uintptr_t proven_start;
    uintptr_t proven_size;
    uintptr_t words[RULE_MAX_SLOT];
    /* All registers of the last interrupted frame. A frame that made a call has only kept ones. */
    Registers interrupted;
    unsigned signal_frames;
} Walk;

static bool enter_module(Walk *walk, uintptr_t pc) {
    if (pc >= walk->module.start && pc < walk->module.end) {
        return true;
    }
    if (walk->unwinder->find_module(walk->unwinder->memory, pc, &walk->module)) {
        return true;
    }
    walk->module = (UnwindModule){0};
    return false;
}

__attribute__((noinline)) static Rule find_rule_slowly(Walk *walk, uintptr_t pc) {
    const Unwinder *unwinder = walk->unwinder;
    Rule rule;
    if (!enter_module(walk, pc)) {
        return (Rule){.kind = RULE_NONE};
    }
    if (rule_cache_get(unwinder->cache, pc, &rule) && rule.module == walk->module.id) {
        return rule;
    }
    rule = (Rule){.module = walk->module.id, .is_unloadable = walk->module.is_unloadable};
    rule_compile(unwinder->memory, walk->module.eh_frame_hdr, pc, &rule);
    if (rule.module) {
        rule_cache_put(unwinder->cache, pc, &rule);
    }
    return rule;
}

static inline Rule find_rule(Walk *walk, RuleCache *cache, uintptr_t pc) {
    Rule rule;
    if (rule_cache_get(cache, pc, &rule) &&
        (!rule.is_unloadable || rule.module == walk->module.id)) {
        return rule;
    }
    return find_rule_slowly(walk, pc);
}

/* A pointer just past the words below `cfa`, or NULL if they cannot be read. */
__attribute__((noinline)) static const uintptr_t *copy_words_below(Walk *walk, uintptr_t cfa) {
    const SeamMemory *memory = walk->unwinder->memory;
    const uintptr_t lowest = cfa - sizeof walk->words;
    if (!memory->read(memory, lowest, walk->words, sizeof walk->words)) {
        return NULL;
    }
    if (walk->unwinder->is_local) {
        walk->proven_start = cfa;
        walk->proven_size = ((cfa - 1) | (SMALLEST_PAGE - 1)) + 2 - cfa;
    }
    return walk->words + RULE_MAX_SLOT;
}

/* Nearly every step is this one. It reads nothing through a guard while it stays in a page. */
static inline bool step_simply(Walk *walk, const Rule *rule, const SeamNativeFrame *frame,
                               SeamNativeFrame *caller) {
    const uintptr_t base =
        rule->cfa_base == RULE_BASE_SP ? frame->sp : frame->registers[rule->cfa_base];
    const uintptr_t cfa = base + (uintptr_t)(intptr_t)rule->cfa_offset;
    const uintptr_t *top = (const uintptr_t *)cfa;
    if (cfa <= frame->sp || cfa % sizeof cfa != 0) {
        return false;
    }
    if (cfa - walk->proven_start >= walk->proven_size) {
        top = copy_words_below(walk, cfa);
        if (!top) {
            return false;
        }
    }
    const uintptr_t return_address = *(top - rule->return_slot);
#pragma GCC unroll 16
    for (int kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        caller->registers[kept] =
            rule->slots[kept] ? *(top - rule->slots[kept]) : frame->registers[kept];
    }
    caller->sp = cfa;
    caller->pc = return_address - 1;
    return return_address >= SMALLEST_PAGE;
}

static void frame_from_registers(SeamNativeFrame *frame, const Registers *registers) {
    frame->pc = registers->values[ARCH_PC];
    frame->sp = registers->values[ARCH_SP];
    for (int kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        frame->registers[kept] = registers->values[arch_kept_registers[kept]];
    }
}

static bool was_interrupted(const Walk *walk, const SeamNativeFrame *frame) {
    return frame->sp == walk->interrupted.values[ARCH_SP] &&
           frame->pc == walk->interrupted.values[ARCH_PC];
}

static Registers registers_of(const Walk *walk, const SeamNativeFrame *frame) {
    if (was_interrupted(walk, frame)) {
        return walk->interrupted;
    }
    Registers registers = {0};
    registers_set(&registers, ARCH_PC, frame->pc + 1);
    registers_set(&registers, ARCH_SP, frame->sp);
    for (int kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        registers_set(&registers, arch_kept_registers[kept], frame->registers[kept]);
    }
    return registers;
}

static Step step_by_entry(Walk *walk, const SeamNativeFrame *frame, SeamNativeFrame *caller) {
    const SeamMemory *memory = walk->unwinder->memory;
    Registers registers = registers_of(walk, frame);
    FrameEntry entry;
    FrameRow row;
    if (!enter_module(walk, frame->pc) ||
        !eh_frame_find(memory, walk->module.eh_frame_hdr, frame->pc, &entry) ||
        !cfi_row_at(&entry, frame->pc, &row) || !cfi_apply(memory, &row, &registers)) {
        return STEP_LOST;
    }
    frame_from_registers(caller, &registers);
    if (entry.is_signal_frame) {
        walk->interrupted = registers;
        return ++walk->signal_frames <= MAX_SIGNAL_FRAMES ? STEP_MADE : STEP_LOST;
    }
    if (caller->pc == 0) {
        return STEP_OUTERMOST; /* how fiber libraries end a stack */
    }
    caller->pc--;
    /* vfork and longjmp hold their return address in a register, with nothing on the stack. */
    const bool has_risen = caller->sp > frame->sp || was_interrupted(walk, frame);
    return has_risen && caller->pc >= SMALLEST_PAGE ? STEP_MADE : STEP_LOST;
}

static Step step_without_entry(Walk *walk, const SeamNativeFrame *frame, SeamNativeFrame *caller) {
    enum { ALIGNMENT_SLACK = 16 };
    const Unwinder *unwinder = walk->unwinder;
    if (unwinder->initial_sp - frame->sp <= ALIGNMENT_SLACK) {
        return STEP_OUTERMOST;
    }
    if ((was_interrupted(walk, frame) && arch_step_frameless(unwinder->memory, frame, caller)) ||
        arch_step_frame_pointer(unwinder->memory, frame, caller)) {
        caller->pc--;
        return STEP_MADE;
    }
    return STEP_LOST;
}

__attribute__((noinline)) static Step step_slowly(Walk *walk, RuleKind kind,
                                                  SeamNativeFrame *frame) {
    if (frame->pc + 1 == walk->unwinder->context_return) {
        /* No call comes before this return address: it is the first byte of its function. */
        frame->function = ++frame->pc;
        return STEP_OUTERMOST;
    }
    switch (kind) {
    case RULE_OUTERMOST:
        return STEP_OUTERMOST;
    case RULE_NONE:
        frame->function = 0;
        return step_without_entry(walk, frame, frame + 1);
    case RULE_SIGNAL:
        frame->reserved |= UNWIND_SIGNAL_FRAME;
        return step_by_entry(walk, frame, frame + 1);
    default:
        return step_by_entry(walk, frame, frame + 1);
    }
}

void unwind_stack(const Unwinder *unwinder, const Registers *registers, NativeStack *stack) {
    Walk walk; /* not zeroed as a whole: that would cost as much as several frames */
    walk.unwinder = unwinder;
    walk.module = (UnwindModule){0};
    walk.proven_start = walk.proven_size = 0;
    walk.interrupted = *registers;
    walk.signal_frames = 0;

    RuleCache *cache = unwinder->cache;
    SeamNativeFrame *frames = stack->frames;
    SeamNativeFrame *const last = frames + stack->capacity - 1;
    SeamNativeFrame *frame = frames;
    Step step = STEP_MADE;
    stack->is_cut = false;
    frame_from_registers(frame, registers);
    for (size_t depth = 1;; depth++) {
        const Rule rule = find_rule(&walk, cache, frame->pc);
        frame->function = frame->pc - rule.function_offset;
        frame->reserved = rule.module;
        if (rule.kind != RULE_SIMPLE || !step_simply(&walk, &rule, frame, frame + 1)) {
            step = step_slowly(&walk, rule.kind, frame);
        }
        if (step != STEP_MADE || depth == MAX_DEPTH) {
            break;
        }
        if (++frame == last) {
            frame = frames + deep_cut(frames, sizeof *frames, stack->capacity, stack->capacity) - 1;
            stack->is_cut = true;
        }
    }
    stack->count = (size_t)(frame - frames) + 1;
    if (stack->is_cut) {
        stack->count = deep_cut(frames, sizeof *frames, stack->count, stack->capacity);
    }
    stack->is_whole = step == STEP_OUTERMOST;
}
