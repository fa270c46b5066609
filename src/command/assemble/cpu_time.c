/*
 * Charges each thread's CPU time to stacks: what was sampled, and what lies before and after that.
 */
#include "assemble/assembly.h"
#include "base/clock.h"
#include "naming/thread_names.h"

ThreadSummary *assembly_thread(Assembly *assembly, WireId thread) {
    ThreadSummary *summary = interner_put(&assembly->summaries, &thread, sizeof thread);
    if (!summary->id) {
        Profile *profile = assembly->profile;
        const WireThread *wire = capture_thread(assembly->capture, thread);
        const RawThread *raw = capture_raw_thread(assembly->capture, thread);
        *summary = (ThreadSummary){
            .id = profile->threads.count,
            .thread = thread,
            .wire = wire,
            .execution = process_tree_execution_of(&assembly->tree, assembly->capture, thread),
            .cpu_clock = wire ? wire->cpu_clock + raw->earlier.cpu_time : 0};
        if (raw) {
            summary->last_seen = raw->last_seen < assembly->end ? raw->last_seen : assembly->end;
            summary->earlier_cpu_time = raw->earlier.cpu_time;
            summary->starts_in_other_period =
                raw->earlier.has_start || raw->wire.time > assembly->end;
        }
        ARRAY_PUSH(&profile->threads,
                   wire ? thread_names_describe(&assembly->naming, raw) : (ProfileThread){0});
    }
    return summary;
}

static int compare_ids(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const WireId *)left, *(const WireId *)right);
}

/* Ids rise with time, so the summaries come in the order in which the threads started. */
static void list_threads(Assembly *assembly) {
    ARRAY(WireId) ids = {0};
    INTERNER_EACH(id, &assembly->capture->processes.threads)
        ARRAY_PUSH(&ids, *(const WireId *)interner_key(&assembly->capture->processes.threads, id));
    ARRAY_SORT(&ids, compare_ids, NULL);
    ARRAY_EACH(id, &ids)
        assembly_thread(assembly, *id);
    ARRAY_FREE(&ids);
}

/* Nanoseconds are noise here, and would double the size of the file. */
static int64_t round_to_microseconds(int64_t time) {
    return time <= 0 ? 0
                     : time / MICROSECOND * MICROSECOND +
                           (time % MICROSECOND >= MICROSECOND / 2 ? MICROSECOND : 0);
}

void assembly_add_entry(Assembly *assembly, const ThreadSummary *summary, Entry entry) {
    entry.thread = summary->id;
    entry.time = round_to_microseconds(entry.time - assembly->options->start);
    entry.value = round_to_microseconds(entry.value);
    if (entry.value > 0) {
        ARRAY_PUSH(&assembly->profile->datasets.items[0].entries, entry);
    }
}

/* In a process that has a place in another's stacks, that place says enough. */
static StackId push_unseen(Assembly *assembly, const ThreadSummary *summary, RawStackId stack,
                           const char *name, SeamLayer layer) {
    const bool is_placed = summary->execution && summary->execution->home;
    return (is_placed ? layering_push_hidden : layering_push_placeholder)(
        &assembly->naming, layering_stack(&assembly->layering, stack), name, layer);
}

StackId assembly_unsampled(Assembly *assembly, const ThreadSummary *summary) {
    const RawFrame routine =
        summary->wire ? raw_native_frame(&summary->wire->routine) : (RawFrame){0};
    const Execution *execution = summary->execution;
    const RawStackId stack = routine.id  ? samples_push(&assembly->naming.samples,
                                                       execution ? execution->base : 0, &routine)
                             : execution ? execution->home
                                         : 0;
    return push_unseen(assembly, summary, stack, PROFILE_UNSAMPLED, SEAM_LAYER_NATIVE);
}

static StackId push_kernel(Assembly *assembly, StackId stack) {
    return layering_push_hidden(&assembly->naming, stack, "(kernel)", SEAM_LAYER_KERNEL);
}

static void add_sample(Assembly *assembly, const RawSample *sample) {
    if (sample->id) {
        return;
    }
    ThreadSummary *summary = assembly_thread(assembly, sample->thread);
    StackId stack = layering_stack(&assembly->layering, sample->stack);
    if (!stack) {
        stack = assembly_unsampled(assembly, summary);
    }
    if (sample->in_kernel) {
        stack = push_kernel(assembly, stack);
    }
    *(sample->in_kernel ? &summary->last_kernel : &summary->last_user) = stack;
    summary->cpu_clock += sample->weight;
    summary->late_time += summary->has_exited || summary->has_called_exec ? sample->weight : 0;
    summary->sample_count += sample->count;
    assembly_add_entry(assembly, summary,
                       (Entry){.time = sample->time,
                               .value = sample->weight,
                               .stack = stack,
                               .samples = sample->count});
}

/* A tail that is small beside its thread goes with the last sample. Any other says what it is. */
static StackId tail_stack(Assembly *assembly, const ThreadSummary *summary, int64_t time) {
    enum { SMALL_SHARE = 20 };
    const bool is_small =
        time / (assembly->options->period + 1) <= (int64_t)summary->sample_count / SMALL_SHARE;
    return summary->last_user && is_small ? summary->last_user
                                          : assembly_unsampled(assembly, summary);
}

static void add_remainder(Assembly *assembly, const WireRemainder *remainder) {
    ThreadSummary *summary = assembly_thread(assembly, remainder->thread);
    assembly_add_entry(assembly, summary,
                       (Entry){.time = remainder->time,
                               .value = remainder->user,
                               .stack = tail_stack(assembly, summary, remainder->user)});
    if (remainder->kernel > 0) {
        const StackId stack =
            summary->last_kernel
                ? summary->last_kernel
                : push_kernel(assembly, tail_stack(assembly, summary, remainder->kernel));
        assembly_add_entry(
            assembly, summary,
            (Entry){.time = remainder->time, .value = remainder->kernel, .stack = stack});
    }
    summary->cpu_clock = remainder->cpu_clock;
    summary->late_time = 0;
    summary->has_called_exec = remainder->before_exec;
    summary->has_exited = !remainder->before_exec;
}

static int compare_times(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

_Static_assert(offsetof(WireRemainder, time) == 0 && offsetof(Entry, time) == 0,
               "compare_times reads the first field");

static void add_in_order(Assembly *assembly) {
    const RawSample *samples = assembly->naming.samples.all.items;
    const size_t count = assembly->naming.samples.all.count;
    ARRAY(WireRemainder) remainders = {0};
    ARRAY_EACH(remainder, &assembly->capture->processes.remainders) {
        if (remainder->time <= assembly->end) {
            ARRAY_PUSH(&remainders, *remainder);
        }
    }
    ARRAY_SORT(&remainders, compare_times, NULL);
    size_t next = 0;
    ARRAY_EACH(remainder, &remainders) {
        while (next < count && samples[next].time <= remainder->time) {
            add_sample(assembly, &samples[next++]);
        }
        add_remainder(assembly, remainder);
    }
    while (next < count) {
        add_sample(assembly, &samples[next++]);
    }
    ARRAY_FREE(&remainders);
}

/* A thread's clock carries over an exec, so it cannot end later than the next program's starts. */
static void limit_clocks_at_execs(Assembly *assembly) {
    Interner caller_by_pid = INTERNER_OF(ThreadSummary *);
    INTERNER_EACH(id, &assembly->summaries) {
        ThreadSummary *summary = interner_at(&assembly->summaries, id);
        const WireThread *wire = summary->wire;
        if (!wire || (wire->origin != WIRE_BY_EXEC && !summary->has_called_exec)) {
            continue;
        }
        ThreadSummary **caller = interner_put(&caller_by_pid, &wire->pid, sizeof wire->pid);
        if (*caller && wire->origin == WIRE_BY_EXEC) {
            thread_summary_remove_excess(*caller, (*caller)->cpu_clock - wire->cpu_clock);
        }
        *caller = summary->has_called_exec ? summary : NULL;
    }
    interner_free(&caller_by_pid);
}

/*
 * A thread's clock runs before the recorder starts: through clone or exec, and the dynamic linker.
 * It carries over an exec, so what the program before was charged comes off.
 */
static void add_startups(Assembly *assembly) {
    Interner charged_by_pid = INTERNER_OF(int64_t);
    INTERNER_EACH(id, &assembly->summaries) {
        ThreadSummary *summary = interner_at(&assembly->summaries, id);
        const WireThread *wire = summary->wire;
        if (!wire || wire->origin == WIRE_BY_LIBRARY) {
            continue;
        }
        int64_t *charged = interner_put(&charged_by_pid, &wire->pid, sizeof wire->pid);

        const int64_t startup =
            summary->starts_in_other_period
                ? 0
                : wire->cpu_clock - (wire->origin == WIRE_BY_EXEC ? *charged : 0);
        const StackId stack = summary->startup_stack =
            push_unseen(assembly, summary, summary->execution ? summary->execution->home : 0,
                        PROFILE_STARTUP, SEAM_LAYER_NATIVE);
        assembly_add_entry(assembly, summary,
                           (Entry){.time = wire->time, .value = startup, .stack = stack});
        summary->cpu_time = summary->cpu_clock - wire->cpu_clock - summary->earlier_cpu_time +
                            (startup > 0 ? startup : 0);
        if (wire->pid == wire->tid || summary->has_called_exec) {
            *charged = summary->has_exited ? 0 : summary->cpu_clock;
        }
    }
    interner_free(&charged_by_pid);
}

static void add_exits(Assembly *assembly) {
    INTERNER_EACH(id, &assembly->summaries) {
        ThreadSummary *summary = interner_at(&assembly->summaries, id);
        if (summary->exit_cost > 0) {
            summary->exit_stack = push_unseen(assembly, summary, summary->execution->home,
                                              PROFILE_EXIT, SEAM_LAYER_KERNEL);
            summary->cpu_time += summary->exit_cost;
            summary->last_seen = MAX(summary->last_seen, summary->exit_start + summary->exit_cost);
            assembly_add_entry(assembly, summary,
                               (Entry){.time = summary->exit_start + summary->exit_cost,
                                       .value = summary->exit_cost,
                                       .stack = summary->exit_stack});
        }
    }
}

void assembly_add_cpu(Assembly *assembly) {
    Profile *profile = assembly->profile;
    ARRAY_PUSH(&profile->datasets, (Dataset){.metric = profile_add_string(profile, "cpu"),
                                             .unit = profile_add_string(profile, "nanoseconds")});
    list_threads(assembly);
    add_in_order(assembly);
    limit_clocks_at_execs(assembly);
    assembly_find_exits(assembly);
    if (profile->recording.lost_samples == 0) {
        assembly_scale_brief_threads(assembly);
    }
    add_startups(assembly);
    add_exits(assembly);
    ARRAY_SORT(&profile->datasets.items[0].entries, compare_times, NULL);
}
