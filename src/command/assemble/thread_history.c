#include "assemble/thread_history.h"

#include "base/clock.h"
#include "base/memory.h"

/* A thread that woke before its stack was read is taken to be where it was at that depth before. */
static void borrow_stacks(Life *life, bool is_backward) {
    Interner by_place = INTERNER_OF(RawStackId);
    for (size_t i = 0; i < life->waits.count; i++) {
        NamedWait *named = &life->waits.items[is_backward ? life->waits.count - 1 - i : i];
        const uint64_t place[] = {named->wait->sp, named->wait->pc};
        RawStackId *known = interner_put(&by_place, place, sizeof place);
        *known = named->raw = named->raw ? named->raw : *known;
    }
    interner_free(&by_place);
}

static int64_t start_of(const Assembly *assembly, const Account *account) {
    const WireThread *wire = account->wire;
    if (wire->origin == WIRE_BY_THREAD) {
        return wire->time;
    }
    return account->run == assembly->family.runs.items[0] ? assembly->options->start
                                                          : account->run->start;
}

static void add_child_starts(Assembly *assembly, Life *lives) {
    ARRAY_EACH(run, &assembly->family.runs) {
        const RawSample *origin = capture_stack(assembly->capture, (*run)->origin_id);
        const Account *account =
            origin ? interner_get(&assembly->accounts, &origin->thread, sizeof(WireId)) : NULL;
        if (account && origin->stack && (*run)->first == *run) {
            ARRAY_PUSH(
                &lives[account->id].positions,
                (Position){.time = origin->time, .raw = origin->stack, .starts_child = true});
        }
    }
}

static int compare_positions(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Position *)left)->time, ((const Position *)right)->time);
}

static void add_samples(const Assembly *assembly, Life *life) {
    ARRAY_EACH(entry, &life->running) {
        if (entry->samples > 0) {
            ARRAY_PUSH(&life->positions, (Position){.time = assembly->options->start + entry->time,
                                                    .stack = entry->stack,
                                                    .cpu_time = entry->value});
        }
    }
    ARRAY_SORT(&life->positions, compare_positions, NULL);
}

/* The positions must not have the waits yet. */
static void bound_waits(Life *life) {
    const Position *positions = life->positions.items;
    size_t next = 0;
    ARRAY_EACH(named, &life->waits) {
        while (next < life->positions.count && positions[next].time < named->wait->first) {
            next++;
        }
        named->earliest = next > 0 ? positions[next - 1].time : life->start;
        while (next < life->positions.count && positions[next].time <= named->wait->last) {
            next++;
        }
        named->latest = next < life->positions.count ? positions[next].time : life->end;
    }
}

static void add_waits(Life *life) {
    ARRAY_EACH(named, &life->waits) {
        if (named->raw) {
            ARRAY_PUSH(&life->positions, (Position){.time = named->wait->first, .raw = named->raw});
            ARRAY_PUSH(&life->positions, (Position){.time = named->wait->last, .raw = named->raw});
        }
    }
    ARRAY_SORT(&life->positions, compare_positions, NULL);
}

static void share_samples(Life *life, Interner *all) {
    const Account *account = life->account;
    const uint32_t key[] = {account->brief_kind, account->run->home};
    life->shared = interner_put(all, key, sizeof key);
    life->shared->thread_count++;
    ARRAY_EACH(entry, &life->running)
        ARRAY_PUSH(&life->shared->entries, *entry);
}

Lives lives_create(Assembly *assembly) {
    const Profile *profile = assembly->profile;
    Life *lives = memory_allocate(profile->threads.count, sizeof *lives);
    Interner shared = INTERNER_OF(SharedSamples);
    ARRAY_EACH(entry, &profile->datasets.items[0].entries) {
        const Account *account = interner_at(&assembly->accounts, entry->thread);
        if (entry->stack != account->startup_stack && entry->stack != account->exit_stack) {
            ARRAY_PUSH(&lives[entry->thread].running, *entry);
        }
    }
    ARRAY_EACH(wait, &assembly->options->waits->all) {
        const RawSample *stack = capture_stack(assembly->capture, wait->stack);
        Life *life = &lives[assembly_account(assembly, wait->thread)->id];
        ARRAY_PUSH(&life->waits, (NamedWait){.wait = wait, .raw = stack ? stack->stack : 0});
    }
    add_child_starts(assembly, lives);
    INTERNER_EACH(id, &assembly->accounts) {
        Life *life = &lives[id];
        const Account *account = life->account = interner_at(&assembly->accounts, id);
        if (account->run && account->wire->origin != WIRE_BY_LIBRARY) {
            life->start = start_of(assembly, account);
            life->end = assembly_end_of(assembly, account);
        }
        borrow_stacks(life, false);
        borrow_stacks(life, true);
        add_samples(assembly, life);
        bound_waits(life);
        add_waits(life);
        if (account->brief_kind) {
            share_samples(life, &shared);
        }
    }
    return (Lives){lives, profile->threads.count, shared};
}

void lives_destroy(Lives *lives) {
    for (Life *life = lives->by_thread; life < lives->by_thread + lives->count; life++) {
        ARRAY_FREE(&life->waits);
        ARRAY_FREE(&life->positions);
        ARRAY_FREE(&life->running);
    }
    INTERNER_EACH(id, &lives->shared)
        ARRAY_FREE(&((SharedSamples *)interner_at(&lives->shared, id))->entries);
    interner_free(&lives->shared);
    free(lives->by_thread);
}

static NamedWait *find_wait(Life *life, int64_t time, bool is_missed) {
    NamedWait *waits = life->waits.items;
    while (life->next_wait < life->waits.count && waits[life->next_wait].wait->last < time) {
        life->next_wait++;
    }
    NamedWait *next = life->next_wait < life->waits.count ? &waits[life->next_wait] : NULL;
    NamedWait *last = life->next_wait > 0 ? &waits[life->next_wait - 1] : NULL;
    if (next && next->wait->first <= time) {
        return next;
    }
    if (is_missed && last && !last->wait->is_stopped && time < last->latest) {
        return last;
    }
    return is_missed && next && !next->wait->is_stopped && time > next->earliest ? next : NULL;
}

/* A thread that has a processor is sampled at every period, or at the kernel's next tick. */
static bool is_between_distant_positions(const Life *life, int64_t period) {
    enum { LONGEST_JIFFY = 10 * MILLISECOND };
    const Position *positions = life->positions.items;
    const size_t next = life->next_position;
    const bool has_next = next < life->positions.count;
    const int64_t from = next > 0 ? positions[next - 1].time : life->start;
    const int64_t to = has_next ? positions[next].time : life->end;
    const int64_t cpu_time = has_next ? positions[next].cpu_time : 0;
    return to - from - cpu_time > 2 * period + LONGEST_JIFFY;
}

void life_advance(const Assembly *assembly, Life *life, int64_t time, bool is_missed) {
    life->cpu_time = 0;
    while (life->next_position < life->positions.count &&
           life->positions.items[life->next_position].time < time) {
        life->cpu_time += life->positions.items[life->next_position++].cpu_time;
    }
    life->wait = find_wait(life, time, is_missed);
    life->is_stalled = !life->wait && is_between_distant_positions(life, assembly->options->period);
}

/*
 * A CPU sample comes at the end of the time that it stands for, and one in the kernel stands for
 * several ticks. So a tick takes the oldest recent one that has time left, and else the nearest.
 */
static StackId running_stack(Life *life, int64_t time, int64_t weight, int64_t period) {
    enum { LONGEST_LAG = 8 * MILLISECOND };
    Entry *entries = life->running.items;
    const size_t count = life->running.count;
    while (life->next_entry < count && (entries[life->next_entry].value <= 0 ||
                                        entries[life->next_entry].time < time - LONGEST_LAG)) {
        life->next_entry++;
    }
    Entry *oldest = life->next_entry < count ? &entries[life->next_entry] : NULL;
    if (oldest && oldest->time - oldest->value - period <= time) {
        oldest->value -= weight;
        return oldest->stack;
    }
    while (life->nearest_entry + 1 < count && entries[life->nearest_entry + 1].time - time <
                                                  time - entries[life->nearest_entry].time) {
        life->nearest_entry++;
    }
    return entries[life->nearest_entry].stack;
}

/*
 * A thread that loses its processor stays where it is, between the positions on either side. A
 * child that it has just started is the usual cause. Otherwise a sample is the better sign, as it
 * stands for the CPU time around it.
 */
static StackId stalled_stack(Assembly *assembly, const Life *life) {
    const size_t index = life->next_position;
    const Position *last = &life->positions.items[index - 1];
    const Position *next = index < life->positions.count ? last + 1 : last;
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

static StackId unblocked_stack(Assembly *assembly, Life *life, int64_t time, int64_t weight) {
    const Account *account = life->account;
    if (time <= account->wire->time && account->startup_stack) {
        return account->startup_stack;
    }
    if ((life->is_stalled || life->wait) && life->next_position > 0) {
        return stalled_stack(assembly, life);
    }
    if (life->shared && life->shared->thread_count > 1 && life->shared->entries.count > 0) {
        return take_shared(life->shared, weight);
    }
    return life->running.count > 0 ? running_stack(life, time - assembly->options->start, weight,
                                                   assembly->options->period)
                                   : assembly_unsampled(assembly, account);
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

StackId life_stack(Assembly *assembly, Life *life, int64_t time, int64_t weight) {
    const Run *run = life->account->run;
    NamedWait *named = life->wait;
    if (named && named->stack) {
        return named->stack;
    }
    if (!named && life->account->exit_stack && time > life->account->exit_start) {
        return life->account->exit_stack;
    }
    const bool is_beyond = run->last_exec && time > run->last_exec->wire.time;
    const RawStackId raw = is_beyond ? run->beyond : named ? named->raw : 0;
    const bool was_running = !named || (named->wait->is_stopped && named->wait->syscall < 0);
    const StackId stack = raw           ? layering_stack(&assembly->layering, raw)
                          : was_running ? unblocked_stack(assembly, life, time, weight)
                                        : assembly_unsampled(assembly, life->account);
    if (!named) {
        return stack;
    }
    named->stack = push_wait(assembly, stack, named->wait);
    return named->stack;
}
