#include "assemble/thread_history.h"

#include "base/clock.h"
#include "base/memory.h"

/* A thread that woke before its stack was read is taken to be where it was at that depth before. */
static void borrow_stacks(ThreadHistory *history, bool is_backward) {
    Interner by_place = INTERNER_OF(RawStackId);
    for (size_t i = 0; i < history->waits.count; i++) {
        NamedWait *named = &history->waits.items[is_backward ? history->waits.count - 1 - i : i];
        const uint64_t place[] = {named->wait->sp, named->wait->pc};
        RawStackId *known = interner_put(&by_place, place, sizeof place);
        *known = named->raw = named->raw ? named->raw : *known;
    }
    interner_free(&by_place);
}

static int64_t start_of(const Assembly *assembly, const ThreadSummary *summary) {
    const WireThread *wire = summary->wire;
    if (wire->origin == WIRE_BY_THREAD) {
        return wire->time;
    }
    return summary->execution == assembly->tree.executions.items[0] ? assembly->options->start
                                                                    : summary->execution->start;
}

static void add_child_starts(Assembly *assembly, ThreadHistory *histories) {
    ARRAY_EACH(execution, &assembly->tree.executions) {
        const RawSample *origin = samples_find(&assembly->naming.samples, (*execution)->origin_id);
        const ThreadSummary *summary =
            origin ? interner_get(&assembly->summaries, &origin->thread, sizeof(WireId)) : NULL;
        if (summary && origin->stack && (*execution)->first == *execution) {
            ARRAY_PUSH(
                &histories[summary->id].positions,
                (Position){.time = origin->time, .raw = origin->stack, .starts_child = true});
        }
    }
}

static int compare_positions(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Position *)left)->time, ((const Position *)right)->time);
}

static void add_samples(const Assembly *assembly, ThreadHistory *history) {
    ARRAY_EACH(entry, &history->running) {
        if (entry->samples > 0) {
            ARRAY_PUSH(&history->positions,
                       (Position){.time = assembly->options->start + entry->time,
                                  .stack = entry->stack,
                                  .cpu_time = entry->value});
        }
    }
    ARRAY_SORT(&history->positions, compare_positions, NULL);
}

/* The positions must not have the waits yet. */
static void bound_waits(ThreadHistory *history) {
    const Position *positions = history->positions.items;
    size_t next = 0;
    ARRAY_EACH(named, &history->waits) {
        while (next < history->positions.count && positions[next].time < named->wait->first) {
            next++;
        }
        named->earliest = next > 0 ? positions[next - 1].time : history->start;
        while (next < history->positions.count && positions[next].time <= named->wait->last) {
            next++;
        }
        named->latest = next < history->positions.count ? positions[next].time : history->end;
    }
}

static void add_waits(ThreadHistory *history) {
    ARRAY_EACH(named, &history->waits) {
        if (named->raw) {
            ARRAY_PUSH(&history->positions,
                       (Position){.time = named->wait->first, .raw = named->raw});
            ARRAY_PUSH(&history->positions,
                       (Position){.time = named->wait->last, .raw = named->raw});
        }
    }
    ARRAY_SORT(&history->positions, compare_positions, NULL);
}

static void share_samples(ThreadHistory *history, Interner *all) {
    const ThreadSummary *summary = history->summary;
    const uint32_t key[] = {summary->brief_kind, summary->execution->home};
    history->shared = interner_put(all, key, sizeof key);
    history->shared->thread_count++;
    ARRAY_EACH(entry, &history->running)
        ARRAY_PUSH(&history->shared->entries, *entry);
}

ThreadHistories thread_histories_create(Assembly *assembly) {
    const Profile *profile = assembly->profile;
    ThreadHistory *histories = memory_allocate(profile->threads.count, sizeof *histories);
    Interner shared = INTERNER_OF(SharedSamples);
    ARRAY_EACH(entry, &profile->datasets.items[0].entries) {
        const ThreadSummary *summary = interner_at(&assembly->summaries, entry->thread);
        if (entry->stack != summary->startup_stack && entry->stack != summary->exit_stack) {
            ARRAY_PUSH(&histories[entry->thread].running, *entry);
        }
    }
    ARRAY_EACH(wait, &assembly->options->waits->all) {
        const RawSample *stack = samples_find(&assembly->naming.samples, wait->stack);
        ThreadHistory *history = &histories[assembly_thread(assembly, wait->thread)->id];
        ARRAY_PUSH(&history->waits, (NamedWait){.wait = wait, .raw = stack ? stack->stack : 0});
    }
    add_child_starts(assembly, histories);
    INTERNER_EACH(id, &assembly->summaries) {
        ThreadHistory *history = &histories[id];
        const ThreadSummary *summary = history->summary = interner_at(&assembly->summaries, id);
        if (summary->execution && summary->wire->origin != WIRE_BY_LIBRARY) {
            history->start = start_of(assembly, summary);
            history->end = thread_summary_end(summary);
        }
        borrow_stacks(history, false);
        borrow_stacks(history, true);
        add_samples(assembly, history);
        bound_waits(history);
        add_waits(history);
        if (summary->execution && summary->brief_kind) {
            share_samples(history, &shared);
        }
    }
    return (ThreadHistories){histories, profile->threads.count, shared};
}

void thread_histories_destroy(ThreadHistories *histories) {
    for (ThreadHistory *history = histories->by_thread;
         history < histories->by_thread + histories->count; history++) {
        ARRAY_FREE(&history->waits);
        ARRAY_FREE(&history->positions);
        ARRAY_FREE(&history->running);
    }
    INTERNER_EACH(id, &histories->shared)
        ARRAY_FREE(&((SharedSamples *)interner_at(&histories->shared, id))->entries);
    interner_free(&histories->shared);
    free(histories->by_thread);
}

static NamedWait *find_wait(ThreadHistory *history, int64_t time, bool is_missed) {
    NamedWait *waits = history->waits.items;
    while (history->next_wait < history->waits.count &&
           waits[history->next_wait].wait->last < time) {
        history->next_wait++;
    }
    NamedWait *next = history->next_wait < history->waits.count ? &waits[history->next_wait] : NULL;
    NamedWait *last = history->next_wait > 0 ? &waits[history->next_wait - 1] : NULL;
    if (next && next->wait->first <= time) {
        return next;
    }
    if (is_missed && last && !last->wait->is_stopped && time < last->latest) {
        return last;
    }
    return is_missed && next && !next->wait->is_stopped && time > next->earliest ? next : NULL;
}

/* A thread that has a processor is sampled at every period, or at the kernel's next tick. */
static bool is_between_distant_positions(const ThreadHistory *history, int64_t period) {
    enum { LONGEST_JIFFY = 10 * MILLISECOND };
    const Position *positions = history->positions.items;
    const size_t next = history->next_position;
    const bool has_next = next < history->positions.count;
    const int64_t from = next > 0 ? positions[next - 1].time : history->start;
    const int64_t to = has_next ? positions[next].time : history->end;
    const int64_t cpu_time = has_next ? positions[next].cpu_time : 0;
    return to - from - cpu_time > 2 * period + LONGEST_JIFFY;
}

void thread_history_advance(const Assembly *assembly, ThreadHistory *history, int64_t time,
                            bool is_missed) {
    history->cpu_time = 0;
    while (history->next_position < history->positions.count &&
           history->positions.items[history->next_position].time < time) {
        history->cpu_time += history->positions.items[history->next_position++].cpu_time;
    }
    history->wait = find_wait(history, time, is_missed);
    history->is_stalled =
        !history->wait && is_between_distant_positions(history, assembly->options->period);
}

/*
 * A CPU sample comes at the end of the time that it stands for, and one in the kernel stands for
 * several ticks. So a tick takes the oldest recent one that has time left, and else the nearest.
 */
static StackId running_stack(ThreadHistory *history, int64_t time, int64_t weight, int64_t period) {
    enum { LONGEST_LAG = 8 * MILLISECOND };
    Entry *entries = history->running.items;
    const size_t count = history->running.count;
    while (history->next_entry < count &&
           (entries[history->next_entry].value <= 0 ||
            entries[history->next_entry].time < time - LONGEST_LAG)) {
        history->next_entry++;
    }
    Entry *oldest = history->next_entry < count ? &entries[history->next_entry] : NULL;
    if (oldest && oldest->time - oldest->value - period <= time) {
        oldest->value -= weight;
        return oldest->stack;
    }
    while (history->nearest_entry + 1 < count && entries[history->nearest_entry + 1].time - time <
                                                     time - entries[history->nearest_entry].time) {
        history->nearest_entry++;
    }
    return entries[history->nearest_entry].stack;
}

/*
 * A thread that loses its processor stays where it is, between the positions on either side. A
 * child that it has just started is the usual cause. Otherwise a sample is the better sign, as it
 * stands for the CPU time around it.
 */
static StackId stalled_stack(Assembly *assembly, const ThreadHistory *history) {
    const size_t index = history->next_position;
    const Position *last = &history->positions.items[index - 1];
    const Position *next = index < history->positions.count ? last + 1 : last;
    const Position *position = last->starts_child || (last->stack && !next->stack) ? last : next;
    return position->raw ? layering_stack(&assembly->layering, position->raw) : position->stack;
}

static StackId take_shared(SharedSamples *shared, int64_t weight) {
    const Entry *entry = &shared->entries.items[shared->next];
    shared->used += weight;
    while (shared->used >= shared->entries.items[shared->next].value) {
        shared->used -= shared->entries.items[shared->next].value;
        shared->next = (shared->next + 1) % shared->entries.count;
    }
    return entry->stack;
}

static StackId unblocked_stack(Assembly *assembly, ThreadHistory *history, int64_t time,
                               int64_t weight) {
    const ThreadSummary *summary = history->summary;
    if (time <= summary->wire->time && summary->startup_stack) {
        return summary->startup_stack;
    }
    if ((history->is_stalled || history->wait) && history->next_position > 0) {
        return stalled_stack(assembly, history);
    }
    if (history->shared && history->shared->thread_count > 1 &&
        history->shared->entries.count > 0) {
        return take_shared(history->shared, weight);
    }
    return history->running.count > 0 ? running_stack(history, time - assembly->options->start,
                                                      weight, assembly->options->period)
                                      : assembly_unsampled(assembly, summary);
}

static StackId push_wait(Assembly *assembly, StackId parent, const Wait *wait) {
    const char *name = wait->is_stopped ? "stopped" : syscall_name(wait->syscall);
    const Function function = {.name = naming_string(&assembly->naming, name ? name : "blocked"),
                               .prefix = naming_string(&assembly->naming, "wait"),
                               .separator = naming_string(&assembly->naming, ":"),
                               .layer = SEAM_LAYER_WAIT};
    return builder_push(
        assembly->naming.builder, parent,
        &(Location){.function = builder_function(assembly->naming.builder, &function),
                    .layer = SEAM_LAYER_WAIT});
}

StackId thread_history_stack(Assembly *assembly, ThreadHistory *history, int64_t time,
                             int64_t weight) {
    const Execution *execution = history->summary->execution;
    NamedWait *named = history->wait;
    if (named && named->stack) {
        return named->stack;
    }
    if (!named && history->summary->exit_stack && time > history->summary->exit_start) {
        return history->summary->exit_stack;
    }
    const bool is_beyond = execution->last_exec && time > execution->last_exec->wire.time;
    const RawStackId raw = is_beyond ? execution->beyond : named ? named->raw : 0;
    const bool was_running = !named || (named->wait->is_stopped && named->wait->syscall < 0);
    const StackId stack = raw           ? layering_stack(&assembly->layering, raw)
                          : was_running ? unblocked_stack(assembly, history, time, weight)
                                        : assembly_unsampled(assembly, history->summary);
    if (!named) {
        return stack;
    }
    named->stack = push_wait(assembly, stack, named->wait);
    return named->stack;
}
