#include "capture/process_table.h"

void process_table_init(ProcessTable *table) {
    *table = (ProcessTable){.threads = INTERNER_OF(RawThread),
                            .all = INTERNER_OF(RawProcess),
                            .by_pid = INTERNER_OF(WireIds),
                            .programs = INTERNER_OF(bool),
                            .arguments = INTERNER_OF(const WireArguments *)};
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
    interner_free(&table->arguments);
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

void process_table_add_arguments(ProcessTable *table, const WireArguments *arguments) {
    const int64_t key[] = {arguments->process, arguments->exec_time};
    *(const WireArguments **)interner_put(&table->arguments, key, sizeof key) = arguments;
}

const WireArguments *process_table_arguments(const ProcessTable *table, WireId process,
                                             int64_t exec_time) {
    const int64_t key[] = {process, exec_time};
    const WireArguments *const *found = interner_get(&table->arguments, key, sizeof key);
    return found ? *found : NULL;
}
