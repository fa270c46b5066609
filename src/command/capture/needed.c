#include "capture/needed.h"

#include <errno.h>
#include <signal.h>

#include "base/memory.h"
#include "capture/needed_code.h"
#include "capture/process_tree.h"

bool thread_is_running(const Capture *capture, const WireThread *thread) {
    const WireIds *ids = interner_get(&capture->processes.by_pid, &thread->pid, sizeof thread->pid);
    for (size_t i = 0; ids && i < ids->count; i++) {
        if (ids->items[i] > thread->id) {
            return false; /* its pid runs another program now */
        }
    }
    return tgkill(thread->pid, thread->tid, 0) == 0 || errno == EPERM;
}

/* ---- Processes, threads and stacks ---- */

static void add_recent(const Capture *capture, const Ended *ended, Needed *needed) {
    INTERNER_EACH(index, &capture->processes.threads) {
        const RawThread *thread = interner_at(&capture->processes.threads, index);
        const WireId id = ids_at(&capture->processes.threads, index);
        const RawProcess *process = capture_process_of(capture, id);
        if (thread->last_seen > ended->start || id > ended->last_earlier_id) {
            ids_add(&needed->threads, id);
            ids_add(&needed->processes, process ? process->wire.id : 0);
        }
    }
    INTERNER_EACH(index, &capture->processes.all) {
        if (ids_at(&capture->processes.all, index) > ended->last_earlier_id) {
            ids_add(&needed->processes, ids_at(&capture->processes.all, index));
        }
    }
}

/* What gives a process its place: those that led to it, and the calls that they made. */
static void add_ancestors(const Capture *capture, const Ended *ended, Needed *needed) {
    ProcessTree tree;
    process_tree_build(&tree, capture, NULL, false);
    for (size_t i = tree.executions.count; i-- > 0;) {
        const Execution *execution = tree.executions.items[i];
        if (!ids_have(&needed->processes, execution->process->wire.id)) {
            continue;
        }
        ids_add(&needed->processes, execution->starter ? execution->starter->process->wire.id : 0);
        ids_add(&needed->stacks, execution->origin_id);
        interner_add(&needed->exec_times, &execution->start, sizeof execution->start);
        if (execution->last_exec) {
            interner_add(&needed->exec_times, &execution->last_exec->wire.time, sizeof(int64_t));
        }
    }
    process_tree_free(&tree);
    ARRAY_EACH(exec, &capture->processes.execs) {
        const int64_t time = exec->wire.time;
        if (time > ended->start || interner_find(&needed->exec_times, &time, sizeof time)) {
            interner_add(&needed->exec_times, &time, sizeof time);
            ids_add(&needed->stacks, exec->wire.stack);
        }
    }
}

static void add_stacks(const Capture *capture, const Waits *waits, const Ended *ended,
                       Needed *needed) {
    ARRAY_EACH(wait, &waits->all)
        ids_add(&needed->stacks, wait->stack);
    for (RawStackId id = 1; id <= samples_node_count(&capture->samples); id++) {
        const RawFrame *frame = &samples_node(&capture->samples, id)->frame;
        ids_add(&needed->stacks, frame->kind == RAW_PARENT ? frame->id : 0);
    }
    ARRAY_EACH(sample, &capture->samples.all) {
        if (needed_has_sample(needed, sample, ended)) {
            ids_add(&needed->threads, sample->thread);
        }
    }
}

static void add_main_threads(const Capture *capture, Needed *needed) {
    INTERNER_EACH(index, &capture->processes.threads) {
        const WireThread *thread =
            &((RawThread *)interner_at(&capture->processes.threads, index))->wire;
        const RawProcess *process =
            thread->pid == thread->tid ? capture_process_of(capture, thread->id) : NULL;
        if (process && ids_have(&needed->processes, process->wire.id)) {
            ids_add(&needed->threads, thread->id);
        }
        process = process && thread_is_running(capture, thread) ? process : NULL;
        for (; process && !ids_have(&needed->running, process->wire.id);
             process = capture_process(capture, process->wire.forked_from)) {
            ids_add(&needed->running, process->wire.id);
        }
    }
}

/* ---- Definitions ---- */

/* Ids rise with time, so a function that is older than a forked process is an ancestor's. */
static void note_use(const Capture *capture, WireId function, const RawProcess *user,
                     Needed *needed) {
    ids_add(&needed->used, function);
    while (user && user->wire.id > function) {
        user = capture_process(capture, user->wire.forked_from);
    }
    if (user) {
        *(WireId *)ids_put(&needed->owners, function) = user->wire.id;
    }
}

static void note_code(const Capture *capture, const RawCode *code, const RawProcess *user,
                      Needed *needed) {
    const Bytes *places = definitions_blob(&capture->definitions, code->places_blob);
    note_use(capture, code->function, user, needed);
    for (size_t i = 0; places && i < places->count / sizeof(SeamCodePlace); i++) {
        SeamCodePlace place;
        memcpy(&place, places->items + i * sizeof place, sizeof place);
        note_use(capture, place.function, user, needed);
    }
}

/* A function's record does not say whose it is, so that comes from what uses it. */
static void find_owners(const Capture *capture, Needed *needed) {
    bool *is_seen = memory_allocate(samples_node_count(&capture->samples) + 1, sizeof *is_seen);
    ARRAY_EACH(sample, &capture->samples.all) {
        for (RawStackId id = sample->stack; id && !is_seen[id];
             id = samples_node(&capture->samples, id)->parent) {
            const RawFrame *frame = &samples_node(&capture->samples, id)->frame;
            is_seen[id] = true;
            if (frame->kind == RAW_SCRIPT) {
                note_use(capture, frame->id, capture_process_of(capture, sample->thread), needed);
            }
        }
    }
    free(is_seen);
    ARRAY_EACH(raw, &capture->period.tree_nodes)
        note_use(capture, raw->node.function, capture_process_of(capture, raw->thread), needed);
    INTERNER_EACH(index, &capture->processes.all) {
        const RawProcess *process = interner_at(&capture->processes.all, index);
        ARRAY_EACH(event, &process->code_events) {
            if (event->code) {
                note_code(capture, code_log_at(&capture->definitions.code, event->code), process,
                          needed);
            }
        }
    }
}

/* A sweep makes the program send its functions and code again, so it waits until many are idle. */
static bool is_sweep_due(const Capture *capture, const Needed *needed) {
    enum { FEWEST_IDLE = 2048 };
    size_t idle = needed->idle_code;
    INTERNER_EACH(index, &capture->definitions.functions) {
        const RawFunction *function = interner_at(&capture->definitions.functions, index);
        idle += function->wire.is_cached && !ids_have(&needed->used, function->wire.id);
    }
    return idle > FEWEST_IDLE && 2 * idle > interner_count(&needed->used) + needed->used_code;
}

uint32_t needed_idle_sweeps(const Needed *needed, const RawFunction *function) {
    return ids_have(&needed->used, function->wire.id) ? 0 : function->idle_sweeps + needed->sweeps;
}

static void add_functions(const Capture *capture, const Ended *ended, Needed *needed) {
    enum { SURE_SWEEPS = 2 }; /* a walk that is under way can carry a handle past one */
    const Interner *origins = &capture->files->sources.origins;
    find_owners(capture, needed);
    needed->sweeps = ended->may_sweep && is_sweep_due(capture, needed);
    /* A function's loads can come a moment before the function. */
    INTERNER_EACH(index, origins) {
        if (!ids_have(&capture->definitions.functions, ids_at(origins, index))) {
            ids_add(&needed->functions, ids_at(origins, index));
        }
    }
    INTERNER_EACH(index, &capture->definitions.functions) {
        const RawFunction *function = interner_at(&capture->definitions.functions, index);
        WireId *owner = ids_put(&needed->owners, function->wire.id);
        *owner = *owner ? *owner : function->owner;
        const bool is_forgotten = function->wire.is_cached &&
                                  function->wire.id <= ended->last_earlier_id &&
                                  needed_idle_sweeps(needed, function) >= SURE_SWEEPS;
        if (!is_forgotten && (!*owner || ids_have(&needed->processes, *owner))) {
            ids_add(&needed->functions, function->wire.id);
            ids_add(&needed->blobs, function->wire.source);
        }
    }
}

static void add_modules(const Capture *capture, const Ended *ended, Needed *needed) {
    Interner pids = {0};
    INTERNER_EACH(index, &needed->processes) {
        const RawProcess *process = capture_process(capture, ids_at(&needed->processes, index));
        if (process && process->wire.id) {
            interner_add(&pids, &process->wire.pid, sizeof process->wire.pid);
        }
    }
    INTERNER_EACH(index, &capture->definitions.modules) {
        const RawModule *module = interner_at(&capture->definitions.modules, index);
        const WireId id = ids_at(&capture->definitions.modules, index);
        if (id > ended->last_earlier_id || interner_find(&pids, &module->pid, sizeof module->pid)) {
            ids_add(&needed->modules, id);
        }
    }
    interner_free(&pids);
}

static void add_blobs(const Capture *capture, const Ended *ended, Needed *needed) {
    INTERNER_EACH(index, &needed->code_events) {
        const CodeEvents *events = interner_at(&needed->code_events, index);
        ARRAY_EACH(event, events) {
            const RawCode *code =
                event->code ? code_log_at(&capture->definitions.code, event->code) : NULL;
            ids_add(&needed->blobs, code ? code->places_blob : 0);
            ids_add(&needed->blobs, code ? code->bytes_blob : 0);
        }
    }
    INTERNER_EACH(index, &capture->definitions.blobs) {
        if (ids_at(&capture->definitions.blobs, index) > ended->last_earlier_id) {
            ids_add(&needed->blobs, ids_at(&capture->definitions.blobs, index));
        }
    }
}

Needed needed_find(const Capture *capture, const Waits *waits, const Ended *ended) {
    Needed needed = {.owners = INTERNER_OF(WireId), .code_events = INTERNER_OF(CodeEvents)};
    add_recent(capture, ended, &needed);
    add_ancestors(capture, ended, &needed);
    add_stacks(capture, waits, ended, &needed);
    add_main_threads(capture, &needed);
    needed_find_code(&needed, capture, ended);
    add_functions(capture, ended, &needed);
    add_modules(capture, ended, &needed);
    add_blobs(capture, ended, &needed);
    return needed;
}

void needed_free(Needed *needed) {
    INTERNER_EACH(index, &needed->code_events)
        ARRAY_FREE((CodeEvents *)interner_at(&needed->code_events, index));
    Interner *all[] = {&needed->threads,     &needed->processes,  &needed->running,
                       &needed->stacks,      &needed->exec_times, &needed->modules,
                       &needed->functions,   &needed->owners,     &needed->blobs,
                       &needed->code_events, &needed->used};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        interner_free(all[i]);
    }
}
