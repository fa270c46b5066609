#include "capture/period.h"

#include <errno.h>
#include <signal.h>

#include "base/clock.h"
#include "capture/process_tree.h"

/* Sets of WireIds. */
typedef struct Kept {
    Interner threads;
    Interner processes;
    Interner stacks;
} Kept;

static RawThread *find_thread(const Capture *capture, WireId id) {
    return interner_get(&capture->threads, &id, sizeof id);
}

static bool is_running(const Capture *capture, const WireThread *thread) {
    const WireIds *ids = interner_get(&capture->processes_by_pid, &thread->pid, sizeof thread->pid);
    for (size_t i = 0; ids && i < ids->count; i++) {
        if (ids->items[i] > thread->id) {
            return false; /* its pid runs another program now */
        }
    }
    return tgkill(thread->pid, thread->tid, 0) == 0 || errno == EPERM;
}

void period_note_living(Capture *capture, bool is_by_wall) {
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    Interner exited = {0};
    ARRAY_EACH(remainder, &capture->remainders) {
        if (!remainder->before_exec) {
            ids_add(&exited, remainder->thread);
        }
    }
    INTERNER_EACH(id, &capture->threads) {
        const WireThread *thread = &((const RawThread *)interner_at(&capture->threads, id))->wire;
        if (thread->id && (!is_by_wall || thread->origin == WIRE_BY_LIBRARY) &&
            !ids_have(&exited, thread->id) && is_running(capture, thread)) {
            capture_note_alive(capture, thread->id, now);
        }
    }
    interner_free(&exited);
}

static void index_stacks(Capture *capture) {
    interner_free(&capture->stacks_by_id);
    for (size_t i = 0; i < capture->samples.count; i++) {
        const WireId id = capture->samples.items[i].id;
        if (id) {
            *(size_t *)interner_put(&capture->stacks_by_id, &id, sizeof id) = i;
        }
    }
}

void period_drop_later(Capture *capture, int64_t end) {
    ARRAY_KEEP_IF(sample, &capture->samples, sample->id || sample->time <= end);
    ARRAY_KEEP_IF(remainder, &capture->remainders, remainder->time <= end);
    ARRAY_KEEP_IF(exit, &capture->exits, exit->time <= end);
    index_stacks(capture);
    INTERNER_EACH(id, &capture->threads) {
        RawThread *thread = interner_at(&capture->threads, id);
        thread->starts_in_other_period = thread->starts_in_other_period || thread->wire.time > end;
        thread->last_seen = thread->last_seen < end ? thread->last_seen : end;
    }
}

/* A remainder stays without its time, to tell how its thread ended. */
static void carry_cpu_time(Capture *capture, int64_t end) {
    ARRAY_EACH(sample, &capture->samples) {
        RawThread *thread = find_thread(capture, sample->thread);
        thread->earlier_cpu_time += sample->id || sample->time > end ? 0 : sample->weight;
    }
    ARRAY_EACH(remainder, &capture->remainders) {
        RawThread *thread = find_thread(capture, remainder->thread);
        const int64_t used = remainder->cpu_clock - thread->wire.cpu_clock;
        if (remainder->time <= end) {
            remainder->user = remainder->kernel = 0;
            thread->earlier_cpu_time =
                used > thread->earlier_cpu_time ? used : thread->earlier_cpu_time;
        }
    }
    INTERNER_EACH(id, &capture->threads) {
        RawThread *thread = interner_at(&capture->threads, id);
        thread->starts_in_other_period = thread->wire.id && thread->wire.time <= end;
    }
}

static void keep_recent(const Capture *capture, const Ended *ended, Kept *kept) {
    INTERNER_EACH(index, &capture->threads) {
        const RawThread *thread = interner_at(&capture->threads, index);
        const WireId id = ids_at(&capture->threads, index);
        const RawProcess *process = capture_process_of(capture, id);
        if (thread->last_seen > ended->start || id > ended->last_earlier_id) {
            ids_add(&kept->threads, id);
            ids_add(&kept->processes, process ? process->wire.id : 0);
        }
    }
    INTERNER_EACH(index, &capture->processes) {
        if (ids_at(&capture->processes, index) > ended->last_earlier_id) {
            ids_add(&kept->processes, ids_at(&capture->processes, index));
        }
    }
}

/* Keeps what gives a process its place: those that led to it, and the calls that they made. */
static void keep_ancestors(Capture *capture, const Ended *ended, Kept *kept) {
    ProcessTree tree;
    Interner starts = {0};
    process_tree_build(&tree, capture, NULL);
    for (size_t i = tree.executions.count; i-- > 0;) {
        const Execution *execution = tree.executions.items[i];
        if (!ids_have(&kept->processes, execution->process->wire.id)) {
            continue;
        }
        ids_add(&kept->processes, execution->starter ? execution->starter->process->wire.id : 0);
        ids_add(&kept->stacks, execution->origin_id);
        interner_add(&starts, &execution->start, sizeof execution->start);
        if (execution->last_exec) {
            interner_add(&starts, &execution->last_exec->wire.time, sizeof(int64_t));
        }
    }
    process_tree_free(&tree);
    ARRAY_KEEP_IF(exec, &capture->execs,
                  exec->wire.time > ended->start ||
                      interner_find(&starts, &exec->wire.time, sizeof(int64_t)));
    ARRAY_EACH(exec, &capture->execs) {
        exec->is_matched = false;
        ids_add(&kept->stacks, exec->wire.stack);
    }
    interner_free(&starts);
}

static void keep_main_threads(const Capture *capture, Kept *kept) {
    INTERNER_EACH(index, &capture->threads) {
        const WireThread *thread = &((RawThread *)interner_at(&capture->threads, index))->wire;
        const RawProcess *process = capture_process_of(capture, thread->id);
        if (process && thread->pid == thread->tid && ids_have(&kept->processes, process->wire.id)) {
            ids_add(&kept->threads, thread->id);
        }
    }
}

/* Builds the prefix tree anew, from the samples that are left. */
static void move_stacks(Capture *capture) {
    Interner old = capture->stacks;
    ARRAY(RawStackId) moved = {0};
    ARRAY_EACH(sample, &capture->samples)
        *ARRAY_AT(&moved, sample->stack) = true;
    for (size_t id = moved.count; id-- > 1;) {
        moved.items[((const RawNode *)interner_key(&old, id))->parent] |= moved.items[id];
    }
    *ARRAY_AT(&moved, 0) = 0;
    capture->stacks = (Interner){0};
    capture->path.count = 0;
    for (size_t id = 1; id < moved.count; id++) {
        const RawNode *node = interner_key(&old, id);
        if (moved.items[id]) {
            moved.items[id] = capture_push(capture, moved.items[node->parent], &node->frame);
        }
    }
    ARRAY_EACH(sample, &capture->samples)
        sample->stack = moved.items[sample->stack];
    ARRAY_FREE(&moved);
    interner_free(&old);
}

void period_keep_rows(Interner *table, const Interner *ids) {
    Interner old = *table;
    *table = (Interner){.value_size = old.value_size};
    INTERNER_EACH(index, &old) {
        const WireId id = ids_at(&old, index);
        if (ids_have(ids, id)) {
            memcpy(interner_put(table, &id, sizeof id), interner_at(&old, index), old.value_size);
        }
    }
    interner_free(&old);
}

static void forget_processes(Capture *capture, const Interner *kept) {
    INTERNER_EACH(index, &capture->processes_by_pid)
        ARRAY_FREE((WireIds *)interner_at(&capture->processes_by_pid, index));
    interner_free(&capture->processes_by_pid);
    INTERNER_EACH(index, &capture->processes) {
        RawProcess *process = interner_at(&capture->processes, index);
        if (!ids_have(kept, ids_at(&capture->processes, index))) {
            ARRAY_FREE(&process->code_events);
        } else if (process->wire.id) {
            WireIds *ids =
                interner_put(&capture->processes_by_pid, &process->wire.pid, sizeof(int32_t));
            ARRAY_PUSH(ids, process->wire.id);
        }
    }
    period_keep_rows(&capture->processes, kept);
}

/* The processes that still run, and those whose memory they have by a fork. */
static Interner list_running(const Capture *capture) {
    Interner running = {0};
    INTERNER_EACH(index, &capture->threads) {
        const WireThread *thread = &((RawThread *)interner_at(&capture->threads, index))->wire;
        const RawProcess *process =
            thread->id && thread->pid == thread->tid && is_running(capture, thread)
                ? capture_process_of(capture, thread->id)
                : NULL;
        while (process && !ids_have(&running, process->wire.id)) {
            ids_add(&running, process->wire.id);
            process = interner_get(&capture->processes, &process->wire.forked_from, sizeof(WireId));
        }
    }
    return running;
}

static void forget_warnings(Capture *capture) {
    Interner running = list_running(capture);
    Interner warnings = capture->warnings;
    Interner lasting = capture->lasting_warnings;
    capture->warnings = capture->lasting_warnings = (Interner){0};
    INTERNER_EACH(id, &lasting) {
        const LastingWarning *old = interner_key(&lasting, id);
        if (old->process ? ids_have(&running, old->process)
                         : kill(old->pid, 0) == 0 || errno == EPERM) {
            capture_keep_warning(capture, interner_key(&warnings, old->warning), old->process,
                                 old->pid);
        }
    }
    interner_free(&running);
    interner_free(&warnings);
    interner_free(&lasting);
}

void period_forget(Capture *capture, const Waits *waits, const Ended *ended) {
    Kept kept = {0};
    forget_warnings(capture);
    period_find_owners(capture);
    carry_cpu_time(capture, ended->end);
    keep_recent(capture, ended, &kept);

    keep_ancestors(capture, ended, &kept);
    ARRAY_EACH(wait, &waits->all)
        ids_add(&kept.stacks, wait->stack);
    ARRAY_KEEP_IF(sample, &capture->samples,
                  sample->id
                      ? sample->id > ended->last_earlier_id || ids_have(&kept.stacks, sample->id)
                      : sample->time > ended->end);
    ARRAY_EACH(sample, &capture->samples)
        ids_add(&kept.threads, sample->thread);
    keep_main_threads(capture, &kept);
    ARRAY_KEEP_IF(remainder, &capture->remainders, ids_have(&kept.threads, remainder->thread));
    ARRAY_KEEP_IF(exit, &capture->exits, exit->time > ended->end);
    ARRAY_KEEP_IF(thread, &capture->threads_in_unknown_code, ids_have(&kept.threads, *thread));
    period_keep_rows(&capture->threads, &kept.threads);
    forget_processes(capture, &kept.processes);
    period_forget_definitions(capture, ended);
    move_stacks(capture);
    index_stacks(capture);

    allocation_log_free(&capture->allocations);
    capture->tree_nodes.count = 0;
    capture->cut_samples = capture->broken_samples = capture->damaged_lanes = 0;
    measure_log_free(&capture->measures);
    measure_log_init(&capture->measures);
    interner_free(&kept.threads);
    interner_free(&kept.processes);
    interner_free(&kept.stacks);
}
