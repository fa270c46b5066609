#include "hooks.h"

#include <stdlib.h>

#include "kit/program/symbol_table.h"
#include "process.h"
#include "recognize.h"

static CogProcess *hooked;

/* Returns whether it has found them all. */
static bool find_statistics(const SymbolTable *table, CogProcess *process) {
    bool has_all = true;
    for (size_t i = 0; i < COG_STATISTICS; i++) {
        const CogWord *words = cog_statistics[i].words;
        for (size_t k = 0; k < COG_STATISTIC_WORDS && words[k].variable[0]; k++) {
            const uintptr_t start =
                symbol_table_find(table, words[k].variable, words[k].offset + WORD);
            process->statistics.addresses[i][k] = start ? start + words[k].offset : 0;
            has_all = has_all && start;
        }
    }
    return has_all;
}

static void report_last(SeamWalk *walk, void *context) {
    CogProcess *process = context;
    if (!process->is_refused && read_word(walk->memory, process->at.stack_pointer)) {
        cog_statistics_report(&process->statistics, walk->memory, true);
    }
}

/* A host may have unloaded the VM, and only a walk's reads survive that. */
static void report_at_exit(void) {
    seam_walk_here(report_last, hooked);
}

void cog_hook(const SeamModule *module, void *context) {
    CogProcess *process = context;
    if (!cog_is_vm(module) || hooked || process->is_refused) {
        return;
    }
    const SymbolTable table = symbol_table_open(module, "interpret", "fullGC");
    if (!find_statistics(&table, process)) {
        seam_warn(
            "Cog's counters are missing from its symbol table, so the VM report lacks some or "
            "all of its collections, events and sizes. Use a VM that is not stripped.");
    }
    symbol_table_close(&table);
    if (seam_wants_calls()) {
        seam_warn("Smalltalk's calls are not counted: Cog has no hook for them.");
    }
    hooked = process;
    atexit(report_at_exit);
}
