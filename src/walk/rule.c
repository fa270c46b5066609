#include "walk/rule.h"

static bool compile_slot(const FrameRow *row, unsigned number, uint8_t *slot) {
    const uint64_t distance = 0 - row->operands[number];
    const uint64_t words = distance / sizeof(uintptr_t);
    if (row->kinds[number] == RECOVER_SAME) {
        *slot = 0;
        return true;
    }
    *slot = (uint8_t)words;
    return row->kinds[number] == RECOVER_AT_OFFSET && distance % sizeof(uintptr_t) == 0 &&
           words >= 1 && words <= RULE_MAX_SLOT;
}

static bool compile_simple(const FrameRow *row, Rule *rule) {
    bool has_base = row->cfa_register == ARCH_SP;
    rule->cfa_base = RULE_BASE_SP;
    rule->cfa_offset = (int32_t)row->cfa_offset;
    for (unsigned kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        if (!compile_slot(row, arch_kept_registers[kept], &rule->slots[kept])) {
            return false;
        }
        if (row->cfa_register == arch_kept_registers[kept]) {
            rule->cfa_base = kept;
            has_base = true;
        }
    }
    return has_base && !row->cfa_expression && rule->cfa_offset == row->cfa_offset &&
           row->kinds[ARCH_SP] == RECOVER_SAME && compile_slot(row, ARCH_PC, &rule->return_slot) &&
           rule->return_slot != 0;
}

void rule_compile(const SeamMemory *memory, uintptr_t eh_frame_hdr, uintptr_t pc, Rule *rule) {
    FrameEntry entry;
    FrameRow row;
    if (!eh_frame_find(memory, eh_frame_hdr, pc, &entry)) {
        rule->kind = RULE_NONE;
        return;
    }
    rule->function_offset = (uint32_t)(pc - entry.start);
    rule->kind = entry.is_signal_frame ? RULE_SIGNAL : RULE_COMPLEX;
    if (entry.is_signal_frame || !cfi_row_at(&entry, pc, &row)) {
        return;
    }
    if (row.kinds[ARCH_PC] == RECOVER_UNDEFINED) {
        rule->kind = RULE_OUTERMOST;
    } else if (compile_simple(&row, rule)) {
        rule->kind = RULE_SIMPLE;
    }
}

void rule_cache_put(RuleCache *cache, uintptr_t pc, const Rule *rule) {
    RuleEntry *entry = rule_cache_entry(cache, pc);
    if (atomic_exchange(&entry->pc, RULE_BEING_WRITTEN) == RULE_BEING_WRITTEN) {
        return;
    }
    entry->rule = *rule;
    atomic_store_explicit(&entry->pc, pc, memory_order_release);
}
