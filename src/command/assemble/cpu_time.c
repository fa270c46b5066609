/*
 * Charges each thread's CPU time to stacks: what was sampled, and what lies before and after that.
 */
#include "assemble/assembly.h"
#include "base/clock.h"

Account *assembly_account(Assembly *assembly, WireId thread) {
    Account *account = interner_put(&assembly->accounts, &thread, sizeof thread);
    if (!account->id) {
        Profile *profile = assembly->profile;
        const WireThread *wire = capture_thread(assembly->capture, thread);
        const RawThread *raw = interner_get(&assembly->capture->threads, &thread, sizeof thread);
        *account = (Account){.id = profile->threads.count,
                             .thread = thread,
                             .wire = wire,
                             .run = family_run_of(&assembly->family, assembly->capture, thread),
                             .cpu_clock = wire ? wire->cpu_clock + raw->earlier_cpu_time : 0};
        ARRAY_PUSH(&profile->threads,
                   wire ? (ProfileThread){.pid = wire->pid,
                                          .tid = wire->tid,
                                          .name = profile_add_string(profile, wire->name)}
                        : (ProfileThread){0});
    }
    return account;
}

static int compare_ids(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const WireId *)left, *(const WireId *)right);
}

/* Ids rise with time, so the accounts come in the order in which the threads started. */
static void open_accounts(Assembly *assembly) {
    ARRAY(WireId) ids = {0};
    INTERNER_EACH(id, &assembly->capture->threads)
        ARRAY_PUSH(&ids, *(const WireId *)interner_key(&assembly->capture->threads, id));
    ARRAY_SORT(&ids, compare_ids, NULL);
    ARRAY_EACH(id, &ids)
        assembly_account(assembly, *id);
    ARRAY_FREE(&ids);
}

/* Nanoseconds are noise here, and would double the size of the file. */
static int64_t round_to_microseconds(int64_t time) {
    return time <= 0 ? 0
                     : time / MICROSECOND * MICROSECOND +
                           (time % MICROSECOND >= MICROSECOND / 2 ? MICROSECOND : 0);
}

void assembly_add_entry(Assembly *assembly, const Account *account, Entry entry) {
    entry.thread = account->id;
    entry.time = round_to_microseconds(entry.time - assembly->options->start);
    entry.value = round_to_microseconds(entry.value);
    if (entry.value > 0) {
        ARRAY_PUSH(&assembly->profile->datasets.items[0].entries, entry);
    }
}

/* In a process that has a place in another's stacks, that place says enough. */
static StackId push_unseen(Assembly *assembly, const Account *account, RawStackId stack,
                           const char *name, SeamLayer layer) {
    const bool is_placed = account->run && account->run->home;
    return (is_placed ? layering_push_hidden : layering_push_placeholder)(
        &assembly->naming, layering_stack(&assembly->layering, stack), name, layer);
}

StackId assembly_unsampled(Assembly *assembly, const Account *account) {
    const RawFrame routine =
        account->wire ? raw_native_frame(&account->wire->routine) : (RawFrame){0};
    const Run *run = account->run;
    const RawStackId stack = routine.id
                                 ? capture_push(assembly->capture, run ? run->base : 0, &routine)
                             : run ? run->home
                                   : 0;
    return push_unseen(assembly, account, stack, UNSAMPLED, SEAM_LAYER_NATIVE);
}

static StackId push_kernel(Assembly *assembly, StackId stack) {
    return layering_push_hidden(&assembly->naming, stack, "(kernel)", SEAM_LAYER_KERNEL);
}

static void add_sample(Assembly *assembly, const RawSample *sample) {
    Account *account = assembly_account(assembly, sample->thread);
    StackId stack = layering_stack(&assembly->layering, sample->stack);
    if (!stack) {
        stack = assembly_unsampled(assembly, account);
    }
    if (sample->in_kernel) {
        stack = push_kernel(assembly, stack);
    }
    *(sample->in_kernel ? &account->last_kernel : &account->last_user) = stack;
    account->cpu_clock += sample->weight;
    account->sample_count += sample->count;
    assembly_add_entry(assembly, account,
                       (Entry){.time = sample->time,
                               .value = sample->weight,
                               .stack = stack,
                               .samples = sample->count});
}

/* A tail that is small beside its thread goes with the last sample. Any other says what it is. */
static StackId tail_stack(Assembly *assembly, const Account *account, int64_t time) {
    enum { SMALL_SHARE = 20 };
    const bool is_small =
        time / (assembly->options->period + 1) <= (int64_t)account->sample_count / SMALL_SHARE;
    return account->last_user && is_small ? account->last_user
                                          : assembly_unsampled(assembly, account);
}

static void add_remainder(Assembly *assembly, const WireRemainder *remainder) {
    Account *account = assembly_account(assembly, remainder->thread);
    assembly_add_entry(assembly, account,
                       (Entry){.time = remainder->time,
                               .value = remainder->user,
                               .stack = tail_stack(assembly, account, remainder->user)});
    if (remainder->kernel > 0) {
        const StackId stack =
            account->last_kernel
                ? account->last_kernel
                : push_kernel(assembly, tail_stack(assembly, account, remainder->kernel));
        assembly_add_entry(
            assembly, account,
            (Entry){.time = remainder->time, .value = remainder->kernel, .stack = stack});
    }
    account->cpu_clock = remainder->cpu_clock;
    account->has_called_exec = remainder->before_exec;
    account->has_exited = !remainder->before_exec;
}

static int compare_times(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

_Static_assert(offsetof(RawSample, time) == 0 && offsetof(WireRemainder, time) == 0 &&
                   offsetof(Entry, time) == 0,
               "compare_times reads the first field");

static void add_in_order(Assembly *assembly) {
    Capture *capture = assembly->capture;
    ARRAY(RawSample) samples = {0};
    ARRAY_EACH(sample, &capture->samples) {
        if (!sample->id) {
            ARRAY_PUSH(&samples, *sample);
        }
    }
    ARRAY_SORT(&samples, compare_times, NULL);
    ARRAY_SORT(&capture->remainders, compare_times, NULL);
    size_t next = 0;
    ARRAY_EACH(remainder, &capture->remainders) {
        while (next < samples.count && samples.items[next].time <= remainder->time) {
            add_sample(assembly, &samples.items[next++]);
        }
        add_remainder(assembly, remainder);
    }
    while (next < samples.count) {
        add_sample(assembly, &samples.items[next++]);
    }
    ARRAY_FREE(&samples);
}

/*
 * A thread's clock runs before the recorder starts: through clone or exec, and the dynamic linker.
 * It carries over an exec, so what the program before was charged comes off.
 */
static void add_startups(Assembly *assembly) {
    Interner charged_by_pid = INTERNER_OF(int64_t);
    INTERNER_EACH(id, &assembly->accounts) {
        Account *account = interner_at(&assembly->accounts, id);
        const WireThread *wire = account->wire;
        if (!wire || wire->origin == WIRE_BY_LIBRARY) {
            continue;
        }
        int64_t *charged = interner_put(&charged_by_pid, &wire->pid, sizeof wire->pid);
        const RawThread *raw = interner_get(&assembly->capture->threads, &wire->id, sizeof(WireId));
        const int64_t startup =
            raw->starts_in_other_period
                ? 0
                : wire->cpu_clock - (wire->origin == WIRE_BY_EXEC ? *charged : 0);
        const StackId stack = account->startup_stack =
            push_unseen(assembly, account, account->run ? account->run->home : 0, "(startup)",
                        SEAM_LAYER_NATIVE);
        assembly_add_entry(assembly, account,
                           (Entry){.time = wire->time, .value = startup, .stack = stack});
        account->cpu_time = account->cpu_clock - wire->cpu_clock - raw->earlier_cpu_time +
                            (startup > 0 ? startup : 0);
        if (wire->pid == wire->tid || account->has_called_exec) {
            *charged = account->has_exited ? 0 : account->cpu_clock;
        }
    }
    interner_free(&charged_by_pid);
}

static void add_exits(Assembly *assembly) {
    assembly_find_exits(assembly);
    INTERNER_EACH(id, &assembly->accounts) {
        Account *account = interner_at(&assembly->accounts, id);
        if (account->exit_cost > 0) {
            account->exit_stack =
                push_unseen(assembly, account, account->run->home, "(exit)", SEAM_LAYER_KERNEL);
            account->cpu_time += account->exit_cost;
            assembly_add_entry(assembly, account,
                               (Entry){.time = account->exit_start + account->exit_cost,
                                       .value = account->exit_cost,
                                       .stack = account->exit_stack});
        }
    }
}

void assembly_add_cpu(Assembly *assembly) {
    Profile *profile = assembly->profile;
    ARRAY_PUSH(&profile->datasets, (Dataset){.metric = profile_add_string(profile, "cpu"),
                                             .unit = profile_add_string(profile, "nanoseconds")});
    open_accounts(assembly);
    add_in_order(assembly);
    if (profile->recording.lost_samples == 0) {
        assembly_scale_brief_threads(assembly);
    }
    add_startups(assembly);
    add_exits(assembly);
    ARRAY_SORT(&profile->datasets.items[0].entries, compare_times, NULL);
}
