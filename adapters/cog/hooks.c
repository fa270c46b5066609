#include "hooks.h"

#include <errno.h>
#include <stdlib.h>

#include "process.h"
#include "recognize.h"
#include "symbol_table.h"

static CogProcess *hooked;

/* Returns whether it has found them all. */
static bool find_statistics(const CogSymbolTable *table, CogProcess *process) {
    const uintptr_t bias = process->interpret - cog_symbols_find(table, "interpret", 1);
    if (bias + cog_symbols_find(table, "fullGC", 1) != process->full_collection) {
        return false; /* it is stripped, or has been replaced since it was loaded */
    }
    bool has_all = true;
    for (size_t i = 0; i < COG_STATISTICS; i++) {
        const CogWord *words = cog_statistics[i].words;
        for (size_t k = 0; k < COG_STATISTIC_WORDS && words[k].variable[0]; k++) {
            const uintptr_t start =
                cog_symbols_find(table, words[k].variable, words[k].offset + WORD);
            process->statistics.addresses[i][k] = start ? bias + start + words[k].offset : 0;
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
    const int saved_errno = errno;
    const CogSymbolTable table = cog_symbols_open(module->path);
    if (!find_statistics(&table, process)) {
        seam_warn(
            "Cog's counters are missing from its symbol table, so the VM report lacks some or "
            "all of its collections, events and sizes. Use a VM that is not stripped.");
    }
    cog_symbols_close(&table);
    if (seam_wants_calls()) {
        seam_warn("Smalltalk's calls are not counted: Cog has no hook for them.");
    }
    hooked = process;
    atexit(report_at_exit);
    errno = saved_errno;
}
