/* How much of a profile must have broken stacks for the report to warn. */
#include <string.h>

#include "base/clock.h"
#include "report/overview.h"
#include "sketch.h"
#include "unit.h"

/* Of 1,000 ms, `time` ms are under `frames`, in that many samples. */
static bool warns(const char *frames, int64_t time, uint32_t samples, const char *words) {
    Profile profile;
    profile_from_sketch(
        &profile,
        (Sketch[]){{frames, time * MILLISECOND}, {"main|work", (1000 - time) * MILLISECOND}, {0}});
    profile.datasets.items[0].entries.items[0].samples = samples;
    Selection selection;
    Error error = {0};
    assert_true(selection_init(&selection, &profile, &(Filter){.with_internal = true}, &error));
    Strings warnings = overview_warnings(&selection);
    bool is_found = false;
    ARRAY_EACH(warning, &warnings)
        is_found |= strstr(*warning, words) != NULL;
    strings_free(&warnings);
    selection_free(&selection);
    profile_free(&profile);
    return is_found;
}

TEST(one_percent_of_broken_stacks_is_enough) {
    assert_true(warns("(unknown caller)|work", 10, 5, "1.0% of the stacks are cut short"));
    assert_true(warns("main|(frames cut)|work", 10, 5, "1.0% of the stacks were too deep"));
    assert_false(warns("(unknown caller)|work", 9, 9, "of the stacks"));
}

TEST(a_few_stray_samples_need_five_percent) {
    assert_false(warns("(unknown caller)|work", 49, 4, "of the stacks"));
    assert_true(warns("(unknown caller)|wait", 50, 1, "5.0% of the stacks are cut short"));
}

RUN_TESTS(T(one_percent_of_broken_stacks_is_enough), T(a_few_stray_samples_need_five_percent))
