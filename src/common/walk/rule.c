#include "walk/rule.h"

/* A far slot must lie above the frame's base, where a walk knows that the stack can be read. */
static bool compile_slot(const FrameRow *row, unsigned number, ArchSlot *slot) {
    const uint64_t distance = 0 - row->operands[number];
    const uint64_t words = distance / sizeof(uintptr_t);
    const bool fits = row->kinds[number] == RECOVER_AT_OFFSET &&
                      distance % sizeof(uintptr_t) == 0 && words <= RULE_MAX_SLOT &&
                      (words <= RULE_NEAR_SLOTS || (int64_t)distance <= row->cfa_offset);
    *slot = fits ? words : 0;
    return *slot || row->kinds[number] == RECOVER_SAME;
}

static bool is_linked(const FrameRow *row) {
    return ARCH_HAS_LINK && row->kinds[ARCH_PC] == RECOVER_IN_REGISTER &&
           row->operands[ARCH_PC] == ARCH_LINK;
}

static bool compile_simple(const FrameRow *row, Rule *rule) {
    FrameNote *note = &rule->note;
    const bool is_based_on_fp = row->cfa_register == arch_kept_registers[ARCH_KEPT_FP];
    for (unsigned kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        if (!compile_slot(row, arch_kept_registers[kept], &note->slots[kept])) {
            return false;
        }
    }
    compile_slot(row, ARCH_PC, &note->return_slot);
    if (row->cfa_expression || !(is_based_on_fp || row->cfa_register == ARCH_SP) ||
        row->kinds[ARCH_SP] != RECOVER_SAME || !(note->return_slot || is_linked(row))) {
        return false;
    }
    const uint64_t offset = (uint64_t)row->cfa_offset - note->return_slot * sizeof(uintptr_t);
    note->flags |= is_based_on_fp ? RULE_BASED_ON_FP : 0;
    rule->return_offset = (uint32_t)offset;
    return offset == rule->return_offset && offset % sizeof(uintptr_t) == 0;
}

void rule_compile(const SeamMemory *memory, uintptr_t address, uintptr_t pc, Rule *rule) {
    FrameEntry entry;
    FrameRow row;
    if (!eh_frame_read(memory, address, pc, &entry)) {
        rule->note.kind = RULE_NONE;
        return;
    }
    rule->function_offset = (uint32_t)(pc - entry.start);
    rule->note.kind = entry.is_signal_frame ? RULE_SIGNAL : RULE_COMPLEX;
    if (entry.is_signal_frame || !cfi_row_at(&entry, pc, &row)) {
        return;
    }
    if (row.kinds[ARCH_PC] == RECOVER_UNDEFINED) {
        rule->note.kind = RULE_OUTERMOST;
    } else if (compile_simple(&row, rule)) {
        rule->note.kind = is_linked(&row) ? RULE_LINKED : RULE_SIMPLE;
    }
}

void rule_cache_put(RuleCache *cache, uintptr_t pc, const Rule *rule) {
    RuleEntry *entry = rule_cache_entry(cache, pc + 1);
    if (atomic_exchange(&entry->pc, RULE_BEING_WRITTEN) == RULE_BEING_WRITTEN) {
        return;
    }
    atomic_thread_fence(memory_order_release); /* no reader may see the rule before the swap */
    entry->rule = *rule;
    atomic_store_explicit(&entry->pc, pc, memory_order_release);
}
