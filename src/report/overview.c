#include "report/overview.h"

#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "report/numbers.h"

enum { FEWEST_TRUSTED_SAMPLES = 100 };

static void append_quoted(Bytes *to, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    const bool needs_quotes = !word[0] || word[strspn(word, plain)];
    bytes_append(to, "'", needs_quotes);
    for (; *word; word++) {
        bytes_append(to, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    }
    bytes_append(to, "'", needs_quotes);
}

char *overview_command(const Profile *profile) {
    Bytes command = {0};
    bytes_append(&command, "", 0);
    ARRAY_EACH(argument, &profile->recording.command) {
        bytes_append(&command, " ", command.count > 0);
        append_quoted(&command, profile_string(profile, *argument));
    }
    return command.items;
}

/* The whole profile's CPU time, whatever the filter and metric. */
typedef struct Times {
    int64_t samples;
    int64_t sampled;
    int64_t measured; /* between samples */
} Times;

static Times sum_times(const Selection *selection) {
    Times times = {0};
    const Dataset *cpu = profile_dataset(selection->profile, "cpu");
    if (!cpu) {
        return times;
    }
    ARRAY_EACH(entry, &cpu->entries) {
        times.samples += entry->samples;
        *(entry->samples ? &times.sampled : &times.measured) += entry->value;
    }
    return times;
}

double overview_rate(const Selection *selection) {
    const Times times = sum_times(selection);
    return SECOND * fraction_of(times.samples, times.sampled);
}

static char *describe_ending(const Recording *recording) {
    const char *name = recording->exit_signal ? sigabbrev_np((int)recording->exit_signal) : NULL;
    if (name) {
        return memory_format(", killed by SIG%s", name);
    }
    if (recording->exit_signal) {
        return memory_format(", killed by signal %u", recording->exit_signal);
    }
    return recording->exit_code ? memory_format(", exit status %u", recording->exit_code)
                                : memory_format("%s", "");
}

char *overview_describe(const Selection *selection) {
    const Recording *recording = &selection->profile->recording;
    const Times times = sum_times(selection);
    const int64_t samples = times.samples;
    if (!profile_dataset(selection->profile, "cpu")) {
        return memory_format("%s profiled, without sampling",
                             number_time(recording->duration).text);
    }
    OWNED_STRING ending = describe_ending(recording);
    OWNED_STRING rate = samples
                            ? memory_format(" at %s Hz (%s timer)",
                                            number_count(llround(overview_rate(selection))).text,
                                            profile_string(selection->profile, recording->timer))
                            : NULL;
    return memory_format("%s elapsed, %s of CPU, %s sample%s%s%s",
                         number_time(recording->duration).text,
                         number_time(times.sampled + times.measured).text,
                         number_count(samples).text, plural(samples), rate ? rate : "", ending);
}

#define WARN(warnings, ...) ARRAY_PUSH(warnings, memory_format(__VA_ARGS__))

static void warn_of_stacks(const Selection *selection, Strings *warnings) {
    const Recording *recording = &selection->profile->recording;
    const int64_t samples = selection->unfiltered.samples;
    if (recording->lost_samples > 0) {
        WARN(warnings,
             "%s sample%s (%s of CPU) lost: shared memory was full. Lower --hz, raise --buffer, or "
             "make room in /dev/shm.",
             number_count(recording->lost_samples).text,
             recording->lost_samples == 1 ? " was" : "s were",
             number_time(recording->lost_time).text);
    }
    if (recording->cut_samples > 0) {
        WARN(warnings, "%s of the stacks were too deep, and are cut in the middle at (frames cut).",
             number_percent(fraction_of(recording->cut_samples, samples)).text);
    }
    if (recording->broken_samples > 0) {
        WARN(warnings,
             "%s of the stacks are cut short at code without unwind tables, and start at (unknown "
             "caller).",
             number_percent(fraction_of(recording->broken_samples, samples)).text);
    }
}

static void warn_of_time(const Selection *selection, Strings *warnings) {
    /* Less than this is the usual cost of processes starting and ending. */
    const int64_t noticeable = selection->profile->recording.cpu_time / 10 + 20 * MILLISECOND;
    const Recording *recording = &selection->profile->recording;
    const Times times = sum_times(selection);
    const int64_t accounted = times.sampled + times.measured;
    if (accounted < recording->cpu_time &&
        recording->cpu_time - accounted - recording->lost_time > noticeable) {
        WARN(warnings,
             "%s of the command's %s of CPU time is not in the profile. It went to ending "
             "processes, or to ones that Seam could not follow.",
             number_time(recording->cpu_time - accounted - recording->lost_time).text,
             number_time(recording->cpu_time).text);
    }
    if (times.measured > noticeable) {
        WARN(warnings,
             "%s of the time has no stack. It is under (startup), where processes and threads "
             "begin, or under (unsampled), where they end or keep signals blocked.",
             number_percent(fraction_of(times.measured, accounted)).text);
    }
}

static void warn_of_few_samples(const Selection *selection, Strings *warnings) {
    const int64_t samples = selection->total.samples;
    if (samples >= FEWEST_TRUSTED_SAMPLES) {
        return;
    }
    const char *cure = "Run for longer, or raise --hz.";
    if (samples < selection->unfiltered.samples) {
        cure = "Widen the filter, or record for longer.";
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

Strings overview_warnings(const Selection *selection) {
    const Profile *profile = selection->profile;
    Strings warnings = {0};
    ARRAY_EACH(warning, &profile->recording.warnings)
        WARN(&warnings, "%s", profile_string(profile, *warning));
    /* With no thread, the recording's own warning says it all. Exact figures need none of these. */
    if (profile->threads.count > 1 && selection->dataset == profile_dataset(profile, "cpu")) {
        warn_of_stacks(selection, &warnings);
        warn_of_time(selection, &warnings);
        warn_of_few_samples(selection, &warnings);
    }
    return warnings;
}
