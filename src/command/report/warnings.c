/* Reasons to doubt a profile's figures. */
#include <math.h>

#include "analysis/clocks.h"
#include "analysis/estimate.h"
#include "base/clock.h"
#include "base/memory.h"
#include "model/numbers.h"
#include "report/overview.h"

enum { FEWEST_TRUSTED_SAMPLES = 100 };

#define WARN(warnings, ...) ARRAY_PUSH(warnings, memory_format(__VA_ARGS__))

static void warn_of_lost_samples(const Profile *profile, Strings *warnings) {
    const Recording *recording = &profile->recording;
    if (recording->lost_samples > 0) {
        WARN(warnings,
             "%s sample%s (%s%s) lost: a buffer was full. Lower --hz, raise --buffer, or "
             "make room in /dev/shm.",
             number_count(recording->lost_samples).text,
             recording->lost_samples == 1 ? " was" : "s were",
             number_time(recording->lost_time).text,
             profile_dataset(profile, "wall") ? "" : " of CPU");
    }
}

/*
 * The share of the selection whose stacks have a frame of this name, as the tree would show it, or
 * zero if that is too little to doubt the other figures.
 */
static double notable_share_under(const Selection *selection, const char *name) {
    enum { MOST_STRAY_SAMPLES = 4 }; /* any program's start and end can have these */
    const double least_share = 0.01; /* less shows as a row, and moves no other by a point */
    const double stray_share = 0.05; /* a profile of so few samples is that uncertain anyway */
    const Profile *profile = selection->profile;
    const StringId wanted = interner_find(&profile->strings, name, strlen(name));
    if (!wanted) {
        return 0;
    }
    bool *is_under = memory_allocate(profile->stacks.count, sizeof *is_under);
    Cost under = {0};
    for (StackId stack = 1; stack < profile->stacks.count; stack++) {
        is_under[stack] =
            is_under[profile->stacks.items[stack].parent] ||
            (profile->functions.items[profile_leaf(profile, stack)->function].name == wanted &&
             selection_shows_leaf(selection, stack));
        if (is_under[stack]) {
            cost_add(&under, &selection->stacks[stack]);
        }
    }
    free(is_under);
    const double share = fraction_of(under.value, selection->total.value);
    return share >= (under.samples > MOST_STRAY_SAMPLES ? least_share : stray_share) ? share : 0;
}

static void warn_of_stacks(const Selection *selection, Strings *warnings) {
    const double cut = notable_share_under(selection, "(frames cut)");
    const double broken = notable_share_under(selection, "(unknown caller)");
    if (cut > 0) {
        WARN(warnings, "%s of the stacks were too deep, and are cut in the middle at (frames cut).",
             number_percent(cut).text);
    }
    if (broken > 0) {
        WARN(warnings,
             "%s of the stacks are cut short at code without unwind tables, and start at (unknown "
             "caller).",
             number_percent(broken).text);
    }
}

static void warn_of_balance(const Profile *profile, const Balance *balance, Strings *warnings) {
    static const char *const subjects[][2] = {{"cpu", "of CPU time"},
                                              {"cpu_kernel", "in the kernel layer"},
                                              {"cpu_sampled", "of CPU time that samples cover"},
                                              {"wall", "of wall time"},
                                              {"peak", "at the peak"}};
    const char *metric = profile_string(profile, balance->metric);
    const Dataset *dataset = profile_dataset(profile, metric);
    const char *unit = dataset ? profile_string(profile, dataset->unit) : "nanoseconds";
    const char *subject = metric;
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        subject = strcmp(metric, subjects[i][0]) == 0 ? subjects[i][1] : subject;
    }
    WARN(warnings, "The profile has %s %s, but %s is %s. %s",
         number_amount(balance->measured, unit).text, subject,
         profile_string(profile, balance->source), number_amount(balance->expected, unit).text,
         profile_string(profile, balance->cause));
}

/* Returns whether any of them warns. */
static bool warn_of_balances(const Profile *profile, Strings *warnings) {
    const size_t count = warnings->count;
    ARRAY_EACH(balance, &profile->balances) {
        if (balance->cause && !balance_holds(balance)) {
            warn_of_balance(profile, balance, warnings);
        }
    }
    return warnings->count > count;
}

/* Less than this is the usual cost of processes starting and ending. */
static int64_t noticeable_part(int64_t time) {
    return time / 10 + 20 * MILLISECOND;
}

/* A file from before there were balances has only the kernel's total, and no cause. */
static void warn_of_old_total(const Profile *profile, Strings *warnings) {
    const Recording *recording = &profile->recording;
    const ClockTimes times = clocks_sum(profile_dataset(profile, "cpu"));
    const int64_t missing = recording->cpu_time - (times.sampled + times.measured);
    if (missing > 0 && missing - recording->lost_time > noticeable_part(recording->cpu_time)) {
        WARN(warnings,
             "%s of the command's %s of CPU time is not in the profile. Record it again to learn "
             "why.",
             number_time(missing - recording->lost_time).text,
             number_time(recording->cpu_time).text);
    }
}

/* Other time that no sample has seen, such as a thread's last moments, is on a sample's stack. */
static bool is_stackless(const Profile *profile, StackId stack) {
    for (int frames = 0; frames < 2; frames++) { /* (kernel) may be under it */
        const Function *function =
            &profile->functions.items[profile_leaf(profile, stack)->function];
        const char *name = profile_string(profile, function->name);
        if (strcmp(name, PROFILE_STARTUP) == 0 || strcmp(name, PROFILE_EXIT) == 0 ||
            strcmp(name, PROFILE_UNSAMPLED) == 0) {
            return true;
        }
        stack = profile->stacks.items[stack].parent;
    }
    return false;
}

static void warn_of_stackless_time(const Selection *selection, Strings *warnings) {
    const ClockTimes times = clocks_sum(selection->dataset);
    const int64_t total = times.sampled + times.measured;
    if (times.measured <= noticeable_part(total)) {
        return;
    }
    int64_t stackless = 0;
    ARRAY_EACH(entry, &selection->dataset->entries) {
        stackless +=
            !entry->samples && is_stackless(selection->profile, entry->stack) ? entry->value : 0;
    }
    if (stackless > noticeable_part(total)) {
        WARN(warnings,
             "%s of the time has no stack. It is under (startup) and (exit), where processes "
             "begin and end, or under (unsampled), where threads end or keep signals blocked.",
             number_percent(fraction_of(stackless, total)).text);
    }
}

static bool has_hardly_run(const Profile *profile) {
    enum { SMALL_PART = 10, BRIEFEST = 200 * MILLISECOND };
    const ClockTimes cpu = clocks_sum(profile_dataset(profile, "cpu"));
    return !profile_dataset(profile, "wall") && profile->recording.duration >= BRIEFEST &&
           cpu.sampled + cpu.measured < profile->recording.duration / SMALL_PART;
}

static void warn_of_few_samples(const Selection *selection, Strings *warnings) {
    const int64_t samples = selection->total.samples;
    if (samples >= FEWEST_TRUSTED_SAMPLES) {
        return;
    }
    const bool is_by_timer =
        !selection->profile->recording.origin &&
        unit_is_time(profile_string(selection->profile, selection->dataset->unit));
    const char *cure = is_by_timer ? "Run for longer, or raise --hz." : "Profile a longer run.";
    if (samples < selection->unfiltered.samples) {
        cure = "Widen the filter, or record for longer.";
    } else if (is_by_timer && has_hardly_run(selection->profile)) {
        cure = "The program hardly ran. To see where it waits, use --clock wall. If it hangs, use "
               "seam dump --pid PID.";
    } else if (selection->profile->recording.cut_samples > 0) {
        cure = "Run for longer: deep stacks are sampled less often, to keep the cost down.";
    }
    if (samples == 0) {
        WARN(warnings, "There are no samples. %s", cure);
    } else {
        WARN(warnings,
             "Only %d sample%s: too few to trust, as a share may be off by %.0f points. %s",
             (int)samples, plural(samples), 98 / sqrt((double)samples), cure);
    }
}

static void warn_of_graph(const Selection *selection, Strings *warnings) {
    const int noticeable_percent = 1;
    if (selection_is_estimate(selection)) {
        WARN(warnings, ESTIMATE_NOTICE);
    }
    const double in_cycle = fraction_of(selection->graph.largest_cycle, selection->total.value);
    if (100 * in_cycle >= noticeable_percent) {
        WARN(warnings,
             "Some functions call each other in a cycle, which has %s of the cost. A call graph "
             "gives only an upper bound of their totals.",
             number_percent(in_cycle).text);
    }
}

Strings overview_warnings(const Selection *selection) {
    const Profile *profile = selection->profile;
    Strings warnings = {0};
    ARRAY_EACH(warning, &profile->recording.warnings)
        WARN(&warnings, "%s", profile_string(profile, *warning));
    warn_of_graph(selection, &warnings);
    const bool is_cpu = selection->dataset == profile_dataset(profile, "cpu");
    const bool is_sampled = selection->unfiltered.samples > 0;
    if (profile->recording.origin && selection->unfiltered.value == 0) {
        WARN(&warnings, "The profile has no cost in the metric %s.", selection->metric);
    } else if (profile->recording.origin && is_sampled) {
        warn_of_few_samples(selection, &warnings);
    }
    const bool is_unbalanced = warn_of_balances(profile, &warnings);
    /* With no thread, the recording's own warning says it all. Exact figures need none of these. */
    if (profile->recording.origin || profile->threads.count == 1) {
        return warnings;
    }
    if (profile->balances.count == 0) {
        warn_of_old_total(profile, &warnings);
    }
    if (is_cpu || is_sampled || selection->dataset == clocks_sampled(profile)) {
        warn_of_lost_samples(profile, &warnings);
        warn_of_stacks(selection, &warnings);
        if (is_cpu && !is_unbalanced) {
            warn_of_stackless_time(selection, &warnings);
        }
        warn_of_few_samples(selection, &warnings);
    }
    return warnings;
}
