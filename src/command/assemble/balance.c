/*
 * Compares each metric's total with one that is known another way. Where they differ by more than
 * noise, it finds the likely cause, and what to do about it.
 */
#include <math.h>

#include "assemble/assembly.h"
#include "base/clock.h"
#include "base/memory.h"
#include "loader/loader.h"

/* Totals of time may differ by this share, or on a short run by LEAST_NOISE and sampling's own. */
#define NOISE_SHARE 0.03
#define LEAST_NOISE (20 * MILLISECOND)

/* The most that the kernel takes to end each of these, which it does after their last samples. */
#define PROCESS_ENDING (2 * MILLISECOND)
#define THREAD_ENDING (200 * MICROSECOND)
#define BYTE_ENDING 0.5

/* What the profile has of one thread's CPU time. */
typedef struct ThreadSums {
    int64_t unsampled;
    size_t process; /* an index of Usage.processes plus one, or zero */
} ThreadSums;

/* Likewise of one process whose clock has been read. */
typedef struct ProcessSums {
    int64_t measured;
    int64_t sampled_by_reading; /* between its first reading and its last */
    int64_t threads;
    const RawExec *last_exec; /* by which it left the recorder */
} ProcessSums;

typedef struct Audit {
    Assembly *assembly;
    Profile *profile;
    const Usage *usage;
    ThreadSums *threads;    /* by ThreadId */
    ProcessSums *processes; /* as in ThreadSums.process */
    int64_t measured;
    int64_t in_kernel;
    int64_t stackless;
    int64_t samples;
    int64_t stride; /* what a sample stands for, on average */
} Audit;

/* By how much some processes or threads differ from their own clocks, and which does most. */
typedef struct Gap {
    int64_t total;
    int64_t largest;
    size_t index;
} Gap;

static int64_t scaled(int64_t value, double factor) {
    return llround((double)value * factor);
}

static Balance *add_balance(const Audit *audit, const char *metric, const char *source,
                            Balance figures) {
    figures.metric = profile_add_string(audit->profile, metric);
    figures.source = profile_add_string(audit->profile, source);
    ARRAY_PUSH(&audit->profile->balances, figures);
    return ARRAY_LAST(&audit->profile->balances);
}

/* Takes printf's arguments after the balance. */
#define BLAME(audit, balance, ...)                                     \
    do {                                                               \
        OWNED_STRING text = memory_format(__VA_ARGS__);                \
        (balance)->cause = profile_add_string((audit)->profile, text); \
    } while (0)

static int64_t total_of(const Dataset *dataset) {
    int64_t total = 0;
    ARRAY_EACH(entry, &dataset->entries)
        total += entry->value;
    return total;
}

/* ---- CPU time ---- */

static size_t find_process(const Audit *audit, const ThreadSummary *summary) {
    const size_t *index = audit->usage && summary->wire
                              ? interner_get(&audit->usage->latest_by_pid, &summary->wire->pid,
                                             sizeof summary->wire->pid)
                              : NULL;
    return index ? *index : 0;
}

static void sum_threads(Audit *audit) {
    INTERNER_EACH(id, &audit->assembly->summaries) {
        const ThreadSummary *summary = interner_at(&audit->assembly->summaries, id);
        const size_t index = audit->threads[summary->id].process = find_process(audit, summary);
        audit->processes[index].threads++;
        const RawExec *exec =
            summary->execution && !summary->execution->next ? summary->execution->last_exec : NULL;
        audit->processes[index].last_exec = exec ? exec : audit->processes[index].last_exec;
    }
}

static void add_to_process(const Audit *audit, const Entry *entry) {
    const size_t index = audit->threads[entry->thread].process;
    if (!index || !audit->usage) {
        return;
    }
    const ProcessUsage *process = &audit->usage->processes.items[index - 1];
    const int64_t time = audit->assembly->options->start + entry->time;
    audit->processes[index].measured += entry->value;
    if (entry->samples && time > process->first.time && time <= process->last.time) {
        audit->processes[index].sampled_by_reading += entry->value;
    }
}

static void sum_entries(Audit *audit, const Dataset *cpu) {
    const Profile *profile = audit->profile;
    const StringId unsampled =
        interner_find(&profile->strings, PROFILE_UNSAMPLED, strlen(PROFILE_UNSAMPLED));
    ARRAY_EACH(entry, &cpu->entries) {
        const Location *leaf = profile_leaf(profile, entry->stack);
        audit->measured += entry->value;
        audit->samples += entry->samples;
        audit->stackless += entry->samples ? 0 : entry->value;
        audit->in_kernel += leaf->layer == SEAM_LAYER_KERNEL && entry->samples ? entry->value : 0;
        if (profile->functions.items[leaf->function].name == unsampled) {
            audit->threads[entry->thread].unsampled += entry->value;
        }
        add_to_process(audit, entry);
    }
    audit->stride = MAX(audit->assembly->options->period,
                        (audit->measured - audit->stackless) / MAX(audit->samples, 1));
}

/* Each thread's total is off by up to a sample, one way or the other, and a brief one's by less. */
static int64_t cpu_noise(const Audit *audit, int64_t total, int64_t threads) {
    enum { STANDARD_ERRORS = 3 };
    const double stride = (double)audit->stride;
    const double variance =
        stride * fmin((double)threads * stride / 4, (double)MAX(total - audit->stackless, 0));
    return MAX(scaled(total, NOISE_SHARE), LEAST_NOISE + llround(STANDARD_ERRORS * sqrt(variance)));
}

/* The longer of a sample and the kernel's tick, which is the resolution of its coarse clocks. */
static int64_t coarsest_step(const Audit *audit) {
    struct timespec jiffy = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &jiffy);
    return MAX(clock_nanoseconds(jiffy), audit->stride);
}

static void widen(Gap *gap, size_t index, int64_t amount, int64_t noise) {
    if (amount > noise) {
        gap->total += amount;
        gap->index = amount > gap->largest ? index : gap->index;
        gap->largest = MAX(amount, gap->largest);
    }
}

static void find_gaps(const Audit *audit, Gap *missing, Gap *surplus) {
    for (size_t index = 1; index <= audit->usage->processes.count; index++) {
        const ProcessUsage *process = &audit->usage->processes.items[index - 1];
        const ProcessSums *sums = &audit->processes[index];
        const int64_t clock = process->last.clock - process->first.clock;
        widen(missing, index, clock - sums->measured,
              sums->threads * THREAD_ENDING + 2 * audit->stride);
        widen(surplus, index, sums->sampled_by_reading - clock,
              cpu_noise(audit, clock, sums->threads));
    }
}

/* The most that the kernel can have taken, where no (exit) has it: a kill leaves no record. */
static int64_t longest_ending(const Profile *profile) {
    return (int64_t)profile->processes.count * PROCESS_ENDING +
           (int64_t)profile->threads.count * THREAD_ENDING +
           scaled(profile->recording.peak_memory, BYTE_ENDING);
}

#define ENDING                                                                                    \
    "The rest probably came after the last samples of threads that ended, and of processes that " \
    "were killed. A higher --hz sees more of it, except what the kernel took to free their "      \
    "memory."

static const char *why_unsampled(const RawExec *last_exec) {
    if (!last_exec) {
        return "probably in threads that did not start through libc, that block Seam's signal, or "
               "that worked in brief spells and were still alive at the end. "
               "To see those, sample it from outside with --pid.";
    }
    return last_exec->wire.obstacle
               ? "which has no samples."
               : "which was started without the recorder. Record that program by itself.";
}

/* Such a program has a warning of its own, which says why. */
static bool has_program_without_samples(const Audit *audit) {
    ARRAY_EACH(exec, &audit->assembly->capture->processes.execs) {
        if (exec->wire.obstacle > OBSTACLE_ONLY_PRINTS) {
            return !audit->assembly->options->is_from_outside;
        }
    }
    return false;
}

static void blame_shortfall(const Audit *audit, Balance *balance, const Gap *missing) {
    const Profile *profile = audit->profile;
    const int64_t amount = balance->expected - balance->measured - profile->recording.lost_time;
    if (amount <= balance->noise) {
        return; /* lost samples have a warning of their own */
    }
    if (audit->assembly->options->is_by_stops) {
        BLAME(audit, balance,
              "The rest probably went to threads and processes that were too brief for ptrace to "
              "find. Perf events see those: `seam doctor` says how to get them.");
    } else if (2 * missing->total >= amount) {
        const ProcessUsage *process = &audit->usage->processes.items[missing->index - 1];
        BLAME(audit, balance, "Most of the rest was used by %s (process %d), %s", process->name,
              process->pid, why_unsampled(audit->processes[missing->index].last_exec));
    } else if (has_program_without_samples(audit)) {
        BLAME(audit, balance, "The rest probably went to the programs that have no samples.");
    } else if (amount <= longest_ending(profile)) {
        BLAME(audit, balance, ENDING);
    } else {
        BLAME(audit, balance,
              "The rest probably went to child processes that were started without the recorder. "
              "Record those programs by themselves.");
    }
}

/* The kernel reports a child's time only to a parent that waits for it. */
static bool may_kernel_lack_time(const Audit *audit) {
    size_t processes = 0;
    ARRAY_EACH(execution, &audit->assembly->tree.executions)
        processes += (*execution)->first == *execution;
    return !audit->usage->is_final || (processes > 1 && audit->assembly->reaped_count < processes);
}

static void balance_cpu(const Audit *audit, CpuTimes kernel) {
    Gap missing = {0};
    Gap surplus = {0};
    find_gaps(audit, &missing, &surplus);
    const int64_t own = audit->profile->recording.recorder_time;
    const int64_t reported = MAX(kernel.user + kernel.system - own, 0);
    missing.total = MAX(missing.total - own, 0);
    const int64_t by_clocks = audit->measured + missing.total - surplus.total;
    const int64_t threads = (int64_t)audit->profile->threads.count;
    const bool lacks =
        may_kernel_lack_time(audit) && by_clocks - reported > cpu_noise(audit, reported, threads);
    const int64_t expected = lacks ? by_clocks : reported;
    /* Only a parent gets its children's two times exactly. /proc rounds each down to 10 ms. */
    const int64_t rounding = audit->assembly->options->is_from_outside ? 20 * MILLISECOND : 0;
    Balance *balance =
        add_balance(audit, "cpu", "the kernel's user and system time",
                    (Balance){.measured = audit->measured,
                              .expected = expected,
                              .noise = cpu_noise(audit, expected, threads) + rounding});
    if (balance_holds(balance)) {
        return;
    }
    if (audit->measured < expected) {
        blame_shortfall(audit, balance, &missing);
    } else if (audit->assembly->options->is_from_outside) {
        BLAME(audit, balance,
              "Samples from outside also count the time that a hypervisor takes away. Trust the "
              "shares rather than the times, or record on a quieter machine.");
    } else {
        BLAME(audit, balance,
              "Some time was counted twice, or in the wrong period. Trust the shares rather than "
              "the times, and compare with a run under another --timer.");
    }
}

/*
 * The kernel splits a process's time by its own ticks, which makes that a coarse sample too. It
 * counts the delivery of Seam's signal as system time, and the profile leaves that with the code.
 */
static void balance_kernel(const Audit *audit, CpuTimes kernel) {
    const double coarse_share = 0.15;
    const int64_t signal_delivery = 25 * MICROSECOND;
    const int64_t total = kernel.user + kernel.system;
    const int64_t unsplit = audit->stackless + llabs(total - audit->measured);
    const int64_t by_ticks = llround(2 * sqrt((double)total * (double)coarsest_step(audit)));
    Balance *balance =
        add_balance(audit, "cpu_kernel", "the kernel's system time",
                    (Balance){.measured = audit->in_kernel,
                              .expected = kernel.system,
                              .noise = MAX(scaled(total, coarse_share), by_ticks) + unsplit +
                                       audit->samples * signal_delivery + LEAST_NOISE});
    const char *timer = profile_string(audit->profile, audit->profile->recording.timer);
    if (balance_holds(balance)) {
        return;
    }
    if (audit->in_kernel > kernel.system && strstr(timer, "perf")) {
        BLAME(
            audit, balance,
            "Time in which perf's timer is silent counts as the kernel's, and the kernel probably "
            "throttled that timer. Lower --hz below kernel.perf_event_max_sample_rate%s.",
            audit->assembly->options->is_from_outside ? "" : ", or use --timer posix");
    } else {
        BLAME(audit, balance,
              "The program probably keeps step with the kernel's tick, by which one of the two is "
              "counted. Each function's total holds, but do not rely on its share in the kernel.");
    }
}

/* Every thread ends between two samples, so only a long stretch without any counts. */
static void balance_sampled(const Audit *audit) {
    enum { LONG_SILENCE = 10 };
    const Profile *profile = audit->profile;
    Gap silence = {0};
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        widen(&silence, id, audit->threads[id].unsampled, LONG_SILENCE * coarsest_step(audit));
    }
    Balance *balance = add_balance(audit, "cpu_sampled", "the time on the threads' own clocks",
                                   (Balance){.measured = audit->measured - silence.total,
                                             .expected = audit->measured,
                                             .noise = cpu_noise(audit, audit->measured, 1)});
    if (!balance_holds(balance) && silence.total - profile->recording.lost_time > balance->noise) {
        const ProfileThread *thread = &profile->threads.items[silence.index];
        BLAME(audit, balance,
              "The rest is under " PROFILE_UNSAMPLED ", most of it in %s (thread %u). %s",
              profile_string(profile, thread->name), thread->tid,
              strstr(profile_string(profile, profile->recording.timer), "ptrace")
                  ? "It ran too briefly at a time for Seam to stop it. Raise --hz, or allow perf "
                    "events: `seam doctor` says how."
              : audit->assembly->options->is_from_outside
                  ? "perf probably throttled or dropped its samples. Lower --hz."
                  : "That thread probably kept Seam's signal blocked. To see its stacks, sample it "
                    "from outside with --pid.");
    }
}

/* ---- Wall time ---- */

static int64_t longest_tick(const AssembleOptions *options) {
    int64_t longest = 0;
    int64_t before = options->start;
    ARRAY_EACH(tick, &options->waits->ticks) {
        longest = MAX(longest, *tick - before);
        before = *tick;
    }
    return longest;
}

/*
 * Threads that live at once each have wall time. Of several, all to ask is that they fill the run.
 */
static void balance_wall(const Audit *audit, const Dataset *wall) {
    const int64_t elapsed = audit->profile->recording.duration;
    const int64_t total = total_of(wall);
    const bool has_several = audit->profile->threads.count > 2;
    const int64_t tick = longest_tick(audit->assembly->options);
    Balance *balance =
        add_balance(audit, "wall", "the elapsed time",
                    (Balance){.measured = has_several && total > elapsed ? elapsed : total,
                              .expected = elapsed,
                              .noise = MAX(scaled(elapsed, NOISE_SHARE), LEAST_NOISE + 2 * tick),
                              .is_lower_bound = has_several});
    if (balance_holds(balance)) {
        return;
    }
    BLAME(audit, balance, "%s",
          elapsed - total <= longest_ending(audit->profile)
              ? ENDING
              : "For some of the run Seam could not watch the command, probably since it had "
                "become a program without the recorder. Record that program by itself.");
}

/* ---- Memory ---- */

/* The largest value of the gauge in which a VM reports the bytes in its heap, or zero. */
static int64_t find_heap_gauge(const Profile *profile) {
    static const char *const names[] = {"used heap bytes", "heap used bytes", "heap bytes"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ARRAY_EACH(measure, &profile->measures) {
            if (measure->kind == SEAM_MEASURE_GAUGE &&
                strcmp(profile_string(profile, measure->name), names[i]) == 0) {
                return MAX(measure->largest, 0);
            }
        }
    }
    return 0;
}

/*
 * A block's pages need not be touched, so the profile may well have more. An allocator adds to each
 * block, and keeps pages that have been freed: glibc's cannot give back any below one in use.
 */
static void balance_memory(const Audit *audit) {
    enum { RUNTIME_OWN = 16 << 20, GAUGE_NOISE = 1 << 20, BLOCK_OVERHEAD = 32 };
    const LargestHeap *heap = &audit->usage->heap;
    const int64_t peak = total_of(profile_dataset(audit->profile, "peak"));
    const int64_t gauge = find_heap_gauge(audit->profile);
    const Balance by_gauge = {.measured = peak,
                              .expected = gauge,
                              .noise = peak / 2 + GAUGE_NOISE,
                              .is_lower_bound = true};
    if (gauge > 0) {
        Balance *balance = add_balance(audit, "peak", "the VM's heap gauge", by_gauge);
        if (!balance_holds(balance)) {
            BLAME(
                audit, balance,
                "The VM does not get its heap from malloc, so --alloc misses its objects. Use the "
                "VM's own heap profiler for those; --view vm shows the heap's size.");
        }
    }
    if (heap->size.total == 0) {
        return;
    }
    Balance *balance =
        add_balance(audit, "peak", "the resident heap",
                    (Balance){.measured = peak,
                              .expected = heap->size.total,
                              .noise = RUNTIME_OWN + peak + heap->size.of_malloc +
                                       audit->assembly->peak_objects * BLOCK_OVERHEAD,
                              .is_lower_bound = true});
    if (!balance_holds(balance) && balance_holds(&by_gauge)) {
        BLAME(audit, balance,
              "%s (process %d) probably maps memory without malloc, which --alloc does not see. If "
              "it has a built-in allocator such as jemalloc, build it with the system's malloc. If "
              "it has a garbage collector, use its own heap profiler.",
              heap->name, heap->pid);
    }
}

void assembly_add_balances(Assembly *assembly) {
    Profile *profile = assembly->profile;
    const Usage *usage = assembly->options->usage;
    Audit audit = {
        .assembly = assembly,
        .profile = profile,
        .usage = usage,
        .threads = memory_allocate(profile->threads.count, sizeof(ThreadSums)),
        .processes = memory_allocate(usage ? usage->processes.count + 1 : 1, sizeof(ProcessSums))};
    sum_threads(&audit);
    sum_entries(&audit, profile_dataset(profile, "cpu"));
    if (usage) {
        balance_cpu(&audit, usage_total(usage));
        balance_kernel(&audit, usage_total(usage));
    }
    balance_sampled(&audit);
    if (usage && assembly->options->waits) {
        balance_wall(&audit, profile_dataset(profile, "wall"));
    }
    if (usage && usage->wants_heap) {
        balance_memory(&audit);
    }
    free(audit.threads);
    free(audit.processes);
}
