/* Steps that go by a function's unwind entry. */
#include "walk/step.h"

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

/* The address of the unwind entry that may cover `pc`, or zero. */
static uintptr_t find_entry(Walk *walk, uintptr_t pc) {
    return enter_module(walk, pc)
               ? eh_frame_search(walk->unwinder->memory, walk->module.eh_frame_hdr, pc)
               : 0;
}

void walk_refresh_rule(Walk *walk, uintptr_t pc, bool is_cached, Rule *rule) {
    if (!enter_module(walk, pc)) {
        *rule = (Rule){.note.kind = RULE_NONE};
    } else if (!is_cached || rule->note.module != walk->module.id) {
        *rule = (Rule){.note = {.module = walk->module.id,
                                .flags = walk->module.is_unloadable ? RULE_UNLOADABLE : 0}};
        rule_compile(walk->unwinder->memory, find_entry(walk, pc), pc, rule);
        if (rule->note.kind != RULE_NONE && walk->unwinder->is_overridden &&
            walk->unwinder->is_overridden(pc - rule->function_offset)) {
            rule->note.kind = RULE_OVERRIDDEN;
        }
        if (rule->note.module) {
            rule_cache_put(walk->unwinder->cache, pc, rule);
        }
    }
}

static uintptr_t find_cfa(const Walk *walk, SeamNativeFrame *frame, uint32_t return_offset) {
    const FrameNote *note = note_of(frame);
    return (note->flags & RULE_BASED_ON_FP ? walk->fp : frame->sp) + return_offset +
           note->return_slot * WORD;
}

/* The words around a frame's top, up to the one at the CFA. */
typedef struct FrameTop {
    uintptr_t words[RULE_NEAR_SLOTS + 1];
} FrameTop;

static bool read_slot(const SeamMemory *memory, const FrameTop *top, uintptr_t cfa, size_t slot,
                      uintptr_t *value) {
    if (ARCH_HAS_LINK && slot > RULE_NEAR_SLOTS) {
        return memory->read(memory, cfa - slot * WORD, value, WORD);
    }
    *value = top->words[RULE_NEAR_SLOTS - slot];
    return true;
}

bool step_guardedly(Walk *walk, SeamNativeFrame *frame, uint32_t return_offset) {
    const SeamMemory *memory = walk->unwinder->memory;
    const FrameNote *note = note_of(frame);
    const uintptr_t cfa = find_cfa(walk, frame, return_offset);
    uintptr_t return_address = 0;
    FrameTop top;
    if (cfa <= frame->sp || cfa % WORD != 0 ||
        !memory->read(memory, cfa - RULE_NEAR_SLOTS * WORD, &top, sizeof top) ||
        !read_slot(memory, &top, cfa, note->return_slot, &return_address) ||
        (note->slots[ARCH_KEPT_FP] &&
         !read_slot(memory, &top, cfa, note->slots[ARCH_KEPT_FP], &walk->fp))) {
        return false;
    }
    if (walk->unwinder->is_local) {
        walk->proven_start = cfa;
        walk->proven_end = cfa | (SMALLEST_PAGE - 1);
    }
    frame[1].pc = arch_strip(return_address) - 1;
    frame[1].sp = cfa;
    return true;
}

Step step_by_link(Walk *walk, SeamNativeFrame *frame, uint32_t return_offset) {
    const SeamMemory *memory = walk->unwinder->memory;
    const size_t fp_slot = note_of(frame)->slots[ARCH_KEPT_FP];
    const uintptr_t cfa = find_cfa(walk, frame, return_offset);
    uintptr_t link = 0;
    /* The register is lost in a frame that has made a call, and in a thread that is blocked. */
    if (!walk_was_interrupted(walk, frame) || !registers_get(walk->interrupted, ARCH_LINK, &link)) {
        return step_by_guess(walk, frame);
    }
    if (cfa < frame->sp ||
        (fp_slot && !memory->read(memory, cfa - fp_slot * WORD, &walk->fp, WORD))) {
        return STEP_LOST;
    }
    frame[1].pc = arch_strip(link) - 1;
    frame[1].sp = cfa;
    return STEP_MADE;
}

Registers walk_registers_of(const Walk *walk, const SeamNativeFrame *frame) {
    if (walk_was_interrupted(walk, frame)) {
        return *walk->interrupted;
    }
    const size_t index = (size_t)(frame - walk->stack->frames);
    Registers registers = {0};
    registers_set(&registers, ARCH_PC, frame->pc + 1);
    registers_set(&registers, ARCH_SP, frame->sp);
    for (unsigned kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        registers_set(&registers, arch_kept_registers[kept],
                      kept == ARCH_KEPT_FP
                          ? walk->fp
                          : unwind_register(walk->unwinder->memory, walk->stack, index, kept));
    }
    return registers;
}

Step step_out_of_signal(Walk *walk, SeamNativeFrame *frame, const Registers *registers) {
    note_of(frame)->kind = RULE_SIGNAL;
    note_of(frame)->snapshot = walk_arrive(walk, frame + 1, registers);
    walk->before_signal = *registers;
    walk->interrupted = &walk->before_signal;
    return ++walk->stack_switches <= MAX_STACK_SWITCHES ? STEP_MADE : STEP_LOST;
}

Step step_by_entry(Walk *walk, SeamNativeFrame *frame, uintptr_t address) {
    const SeamMemory *memory = walk->unwinder->memory;
    SeamNativeFrame *caller = frame + 1;
    Registers registers = walk_registers_of(walk, frame);
    FrameEntry entry;
    FrameRow row;
    if (!eh_frame_read(memory, address ? address : find_entry(walk, frame->pc), frame->pc,
                       &entry) ||
        !cfi_row_at(&entry, frame->pc, &row) || !cfi_apply(memory, &row, &registers)) {
        return STEP_LOST;
    }
    if (entry.is_signal_frame) {
        return step_out_of_signal(walk, frame, &registers);
    }
    note_of(frame)->snapshot = walk_arrive(walk, caller, &registers);
    caller->pc--;
    /* vfork and longjmp hold their return address in a register, with nothing on the stack. */
    const bool has_risen = caller->sp > frame->sp || walk_was_interrupted(walk, frame);
    return has_risen ? STEP_MADE : STEP_LOST;
}
