#include "report/overview.h"

#include <math.h>

#include "analysis/clocks.h"
#include "analysis/describe.h"
#include "base/clock.h"
#include "base/memory.h"
#include "model/numbers.h"

/* Each clock has its own samples, and a report counts those of the one that it shows. */
static ClockTimes sum_shown_clock(const Selection *selection) {
    const Dataset *cpu = profile_dataset(selection->profile, "cpu");
    return clocks_sum(selection->dataset == cpu ? cpu : clocks_sampled(selection->profile));
}

double overview_rate(const Selection *selection) {
    const ClockTimes times = sum_shown_clock(selection);
    return SECOND * fraction_of(times.samples, times.sampled);
}

static void describe_ending(const Recording *recording, Bytes *line) {
    const char *name = recording->exit_signal ? sigabbrev_np((int)recording->exit_signal) : NULL;
    if (name) {
        bytes_format(line, ", killed by SIG%s", name);
    } else if (recording->exit_signal) {
        bytes_format(line, ", killed by signal %u", recording->exit_signal);
    } else if (recording->exit_code) {
        bytes_format(line, ", exit status %u", recording->exit_code);
    }
}

static void describe_total(const Profile *profile, const char *metric, const char *words,
                           Bytes *line) {
    const Dataset *dataset = profile_dataset(profile, metric);
    const ClockTimes times = clocks_sum(dataset);
    if (dataset) {
        bytes_format(
            line, ", %s %s",
            number_amount(times.sampled + times.measured, profile_string(profile, dataset->unit))
                .text,
            words);
    }
}

/* One thread's wall time is the elapsed time, but for the moments before and after its samples. */
static bool is_wall_time_elapsed(const Profile *profile) {
    enum { PARTS = 20 };
    const ClockTimes wall = clocks_sum(profile_dataset(profile, "wall"));
    const int64_t elapsed = profile->recording.duration;
    return llabs(wall.sampled + wall.measured - elapsed) <= elapsed / PARTS;
}

static void describe_recording(const Selection *selection, Bytes *line) {
    const Profile *profile = selection->profile;
    const int64_t samples = sum_shown_clock(selection).samples;
    bytes_format(line, "%s %s", number_time(profile->recording.duration).text,
                 clocks_sampled(profile) ? "elapsed" : "profiled, without sampling");
    if (!is_wall_time_elapsed(profile)) {
        describe_total(profile, "wall", "in all threads", line);
    }
    describe_total(profile, "cpu", "of CPU", line);
    describe_total(profile, "alloc", "allocated", line);
    describe_total(profile, "peak", "at the peak", line);
    describe_total(profile, "live", "live at the end", line);
    if (clocks_sampled(profile)) {
        bytes_format(line, ", %s sample%s", number_count(samples).text, plural(samples));
    }
    if (samples > 0) {
        bytes_format(line, " at %s Hz", number_count(llround(overview_rate(selection))).text);
    }
    if (samples > 0 && profile->recording.timer) {
        bytes_format(line, " (%s timer)", profile_string(profile, profile->recording.timer));
    }
    describe_ending(&profile->recording, line);
}

static void describe_other_metrics(const Selection *selection, Bytes *line) {
    const char *separator = "; other metrics:";
    ARRAY_EACH(dataset, &selection->profile->datasets) {
        const char *metric = profile_string(selection->profile, dataset->metric);
        if (strcmp(metric, selection->metric) != 0) {
            bytes_format(line, "%s %s", separator, metric);
            separator = ",";
        }
    }
}

/* "1.50 s elapsed; cpu: 1.20 s in 120 samples; other metrics: samples" */
static void describe_import(const Selection *selection, Bytes *line) {
    const Profile *profile = selection->profile;
    OWNED_STRING whole = describe_cost(selection, &selection->unfiltered);
    if (profile->recording.command.count > 0) {
        bytes_format(line, "imported from %s; ",
                     profile_string(profile, profile->recording.origin));
    }
    if (profile->recording.duration > 0) {
        bytes_format(line, "%s elapsed; ", number_time(profile->recording.duration).text);
    }
    bytes_append_text(line, whole);
    describe_other_metrics(selection, line);
}

char *overview_describe(const Selection *selection) {
    Bytes line = {0};
    (selection->profile->recording.origin ? describe_import : describe_recording)(selection, &line);
    return line.items;
}
