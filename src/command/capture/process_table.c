#include "capture/process_table.h"

void process_table_init(ProcessTable *table) {
    *table = (ProcessTable){.threads = INTERNER_OF(RawThread),
                            .all = INTERNER_OF(RawProcess),
                            .by_pid = INTERNER_OF(WireIds),
                            .programs = INTERNER_OF(bool)};
}

void process_table_free(ProcessTable *table) {
    INTERNER_EACH(id, &table->all)
        ARRAY_FREE(&((RawProcess *)interner_at(&table->all, id))->code_events);
    INTERNER_EACH(id, &table->by_pid)
        ARRAY_FREE((WireIds *)interner_at(&table->by_pid, id));
    interner_free(&table->threads);
    interner_free(&table->all);
    interner_free(&table->by_pid);
    interner_free(&table->programs);
    ARRAY_FREE(&table->runtimes);
    ARRAY_FREE(&table->execs);
    ARRAY_FREE(&table->remainders);
    ARRAY_FREE(&table->exits);
    ARRAY_FREE(&table->new_threads);
    ARRAY_FREE(&table->threads_in_unknown_code);
}

/* Ids rise with time, so it is the last with the thread's pid that came before the thread. */
RawProcess *process_table_process_of(const ProcessTable *table, WireId thread) {
    const RawThread *raw = ids_get(&table->threads, thread);
    const WireIds *ids = raw && raw->wire.id
                             ? interner_get(&table->by_pid, &raw->wire.pid, sizeof raw->wire.pid)
                             : NULL;
    WireId latest = 0;
    for (size_t i = 0; ids && i < ids->count; i++) {
        latest = ids->items[i] > latest && ids->items[i] < thread ? ids->items[i] : latest;
    }
    return ids_get(&table->all, latest);
}
