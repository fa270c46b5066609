#include "base/memory.h"
#include "diff/diff.h"
#include "report/overview.h"

/* With fewer, the t test needs a change of many times the spread. */
enum { ENOUGH_RUNS = 8 };

static void add_warnings_of_runs(const Diff *diff, Strings *warnings) {
    Interner seen = {0};
    for (size_t run = 0; run < diff->comparison.run_count; run++) {
        const Recording *recording = &diff->comparison.runs[run].profile->recording;
        Strings own = overview_warnings(&diff->comparison.runs[run]);
        if (recording->exit_code || recording->exit_signal) {
            ARRAY_PUSH(&own, memory_format("Its command failed, and may have done less work."));
        }
        ARRAY_EACH(warning, &own) {
            /* Runs repeat one another's warnings with other figures, so those are not compared. */
            Bytes words = {0};
            for (const char *at = *warning; *at; at++) {
                bytes_append(&words, at, !strchr("0123456789.,", *at));
            }
            const uint32_t known = interner_count(&seen);
            if (interner_add(&seen, words.items, words.count) > known) {
                ARRAY_PUSH(warnings, memory_format("%s: %s", diff->paths[run], *warning));
            }
            ARRAY_FREE(&words);
        }
        strings_free(&own);
    }
    interner_free(&seen);
}

Strings diff_warnings(const Diff *diff) {
    const Comparison *comparison = &diff->comparison;
    const bool is_time = unit_is_time(comparison->runs->unit);
    const bool is_sampled = comparison->whole.before.samples + comparison->whole.after.samples > 0;
    Strings warnings = {0};
    if (comparison->run_count == 2 && is_time) {
        ARRAY_PUSH(
            &warnings,
            memory_format("With one run a side, times are assumed to vary by %g%% between runs. On "
                          "a busy machine they vary more: give several runs a side.",
                          100 * ASSUMED_DRIFT));
    } else if (comparison->run_count == 2 && is_sampled) {
        ARRAY_PUSH(&warnings,
                   memory_format("With one run a side, only the noise of sampling is allowed for. "
                                 "Several runs a side also show how much runs vary."));
    }
    if (comparison->run_count > 2 && comparison->run_count < ENOUGH_RUNS &&
        comparison->whole.before.scatter + comparison->whole.after.scatter > 0) {
        ARRAY_PUSH(&warnings,
                   memory_format("So few runs say little of their spread, so only a very large "
                                 "change can count as real. Five a side is a good number."));
    }
    add_warnings_of_runs(diff, &warnings);
    return warnings;
}
