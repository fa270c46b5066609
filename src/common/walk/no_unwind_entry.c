/* Steps out of code that has no unwind entry in any module: by its runtime, or else by a guess. */
#include <elf.h>

#include "arch/frames.h"
#include "walk/step.h"

/* Notes where the caller's registers are. Returns false if one is too far away for a slot. */
static bool note_slots(FrameNote *note, const SeamCaller *caller) {
    bool do_fit = true;
    for (unsigned kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        const uintptr_t distance = caller->saved_at[kept] ? caller->sp - caller->saved_at[kept] : 0;
        note->slots[kept] = (ArchSlot)(distance / WORD);
        do_fit = do_fit && distance == (uintptr_t)note->slots[kept] * WORD &&
                 caller->saved_at[kept] != caller->sp;
    }
    return do_fit;
}

/* Caches a simple rule, so that from now on the runtime is asked about one such frame a walk. */
static bool step_by_given_entry(Walk *walk, SeamNativeFrame *frame, const SeamCaller *caller) {
    RuleCache *cache = walk->unwinder->cache;
    const FrameNote before = *note_of(frame);
    Rule rule;
    walk->entry_version = (uint16_t)caller->entry_version;
    if (!rule_cache_get(cache, frame->pc, &rule) || !(rule.note.flags & RULE_GIVEN) ||
        rule.note.version != walk->entry_version) {
        rule = (Rule){.note = {.module = before.module,
                               .flags = RULE_GIVEN,
                               .version = (uint16_t)walk->entry_version}};
        rule_compile(walk->unwinder->memory, caller->entry, frame->pc, &rule);
        if (rule.note.kind == RULE_SIMPLE) {
            rule_cache_put(cache, frame->pc, &rule);
        }
    }
    *note_of(frame) = rule.note;
    if (rule.note.kind == RULE_SIMPLE && step_guardedly(walk, frame, rule.return_offset)) {
        return true;
    }
    *note_of(frame) = before;
    return step_by_entry(walk, frame, caller->entry) == STEP_MADE;
}

static bool step_to_caller(Walk *walk, SeamNativeFrame *frame, const SeamCaller *caller) {
    const SeamMemory *memory = walk->unwinder->memory;
    const bool rises =
        caller->sp > frame->sp || (caller->sp == frame->sp && walk_was_interrupted(walk, frame));
    if (!rises && !(caller->is_elsewhere && ++walk->stack_switches <= MAX_STACK_SWITCHES)) {
        return false;
    }
    if (!note_slots(note_of(frame), caller)) {
        Registers registers = walk_registers_of(walk, frame);
        for (unsigned kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
            if (caller->saved_at[kept]) {
                memory->read(memory, caller->saved_at[kept],
                             &registers.values[arch_kept_registers[kept]], WORD);
            }
        }
        note_of(frame)->snapshot = walk_arrive(walk, frame + 1, &registers);
    } else if (caller->saved_at[ARCH_KEPT_FP]) {
        memory->read(memory, caller->saved_at[ARCH_KEPT_FP], &walk->fp, WORD);
    }
    frame[1].pc = arch_strip(caller->return_address) - 1;
    frame[1].sp = caller->sp;
    return true;
}

bool step_by_runtime(Walk *walk, SeamNativeFrame *frame) {
    const size_t count = (size_t)(frame - walk->stack->frames) + 1;
    SeamCaller caller;
    if (!walk->unwinder->find_caller || !walk->unwinder->find_caller(walk->stack, count, &caller)) {
        return false;
    }
    if (caller.function && note_of(frame)->module) {
        frame->function = caller.function;
    }
    if (caller.is_outermost) {
        /* A return address of zero ends a stack. */
        caller = (SeamCaller){.sp = frame->sp + WORD};
    }
    return caller.entry ? step_by_given_entry(walk, frame, &caller)
                        : step_to_caller(walk, frame, &caller);
}

/*
 * A frame record may lie anywhere in its frame, and so does not tell where the caller's begins. The
 * caller's own record does, if its rule says how far above the stack pointer that is.
 */
static void raise_to_own_record(Walk *walk, SeamCaller *caller) {
    const SeamMemory *memory = walk->unwinder->memory;
    BareFrame frame = {.sp = caller->sp};
    SeamCaller next;
    Rule rule;
    walk_find_rule(walk, caller->return_address - 1, &rule);
    if (rule.note.kind == RULE_SIMPLE && !(rule.note.flags & RULE_BASED_ON_FP) &&
        rule.note.slots[ARCH_KEPT_FP] == rule.note.return_slot + 1 &&
        memory->read(memory, caller->saved_at[ARCH_KEPT_FP], &frame.fp, WORD) &&
        frames_follow_record(memory, &frame, &next) &&
        frame.fp + WORD >= caller->sp + rule.return_offset) {
        caller->sp = frame.fp + WORD - rule.return_offset;
    }
}

static BareFrame lay_bare(const Walk *walk, SeamNativeFrame *frame) {
    return (BareFrame){.pc = frame->pc,
                       .sp = frame->sp,
                       .fp = walk->fp,
                       .interrupted = walk_was_interrupted(walk, frame) ? walk->interrupted : NULL,
                       .is_in_module = note_of(frame)->module != 0};
}

static bool has_generated_caller(Walk *walk, const BareFrame *frame) {
    SeamCaller caller;
    Rule rule;
    if (frame->is_in_module || frame->interrupted ||
        !frames_follow_record(walk->unwinder->memory, frame, &caller)) {
        return false;
    }
    walk_find_rule(walk, caller.return_address - 1, &rule);
    return !rule.note.module;
}

Step step_by_guess(Walk *walk, SeamNativeFrame *frame) {
    BareFrame bare = lay_bare(walk, frame);
    bare.has_generated_caller = has_generated_caller(walk, &bare);
    SeamCaller caller = {0};
    const Guess guess = arch_guess_caller(walk->unwinder->memory, &bare, &caller);
    if (guess == GUESS_LEAST_SP) {
        raise_to_own_record(walk, &caller);
    }
    return guess != GUESS_NONE && step_to_caller(walk, frame, &caller) ? STEP_MADE : STEP_LOST;
}

/* A walk from outside does not know `initial_sp`, and so goes by the dynamic linker's entry. */
static bool is_at_entry_point(const Walk *walk, uintptr_t pc) {
    enum { ENTRY_CODE_SIZE = 80 }; /* which calls _dl_start, and then the constructors */
    const SeamMemory *memory = walk->unwinder->memory;
    const UnwindModule *module = &walk->module;
    Elf64_Ehdr header;
    return pc >= module->start && pc < module->end &&
           memory->read(memory, module->start, &header, sizeof header) && header.e_entry &&
           pc - module->start - header.e_entry < ENTRY_CODE_SIZE;
}

Step step_without_entry(Walk *walk, SeamNativeFrame *frame) {
    enum { ALIGNMENT_SLACK = 16 };
    frame->function = 0;
    if (walk->unwinder->initial_sp - frame->sp <= ALIGNMENT_SLACK) {
        return STEP_OUTERMOST;
    }
    if (frame->pc + 1 < SMALLEST_PAGE && !walk_was_interrupted(walk, frame)) {
        return STEP_LOST;
    }
    if (step_by_runtime(walk, frame)) {
        return STEP_MADE;
    }
    if (!walk->unwinder->initial_sp && is_at_entry_point(walk, frame->pc)) {
        return STEP_OUTERMOST;
    }
    const BareFrame bare = lay_bare(walk, frame);
    Registers registers;
    return arch_read_signal_frame(walk->unwinder->memory, &bare, &registers)
               ? step_out_of_signal(walk, frame, &registers)
               : step_by_guess(walk, frame);
}
