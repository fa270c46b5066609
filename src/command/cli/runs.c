#include "cli/runs.h"

#include "analysis/estimate.h"
#include "base/memory.h"
#include "cli/reading.h"

/* A function that is new or gone is in some runs only, so --function need not match in each. */
static bool select_run(Selection *selection, const Profile *profile, Filter filter, Error *error) {
    if (selection_init(selection, profile, &filter, error)) {
        return true;
    }
    selection_free(selection);
    filter.function = filter.file = filter.package = NULL;
    return selection_init(selection, profile, &filter, error);
}

static bool load_run(Runs *runs, size_t run, Filter filter, bool needs_stacks, Error *error) {
    const char *path = runs->paths.items[run];
    Selection *selection = &runs->selections[run];
    if (!reading_load(path, &runs->profiles[run], error)) {
        return false;
    }
    if (needs_stacks) {
        estimate_stacks(&runs->profiles[run]);
    }
    if (!select_run(selection, &runs->profiles[run], filter, error)) {
        return runs->paths.count > 1 && FAIL(error, "%s: %s", path, error->message);
    }
    return strcmp(selection->unit, runs->selections->unit) == 0 ||
           FAIL(error, "%s has %s in %s, but %s has it in %s", runs->paths.items[0],
                selection->metric, runs->selections->unit, path, selection->unit);
}

bool runs_load(Runs *runs, Filter filter, bool needs_stacks, Error *error) {
    bool is_matched = !filter.function && !filter.file && !filter.package;
    runs->profiles = memory_allocate(runs->paths.count, sizeof(Profile));
    runs->selections = memory_allocate(runs->paths.count, sizeof(Selection));
    for (size_t run = 0; run < runs->paths.count; run++) {
        if (!load_run(runs, run, filter, needs_stacks, error)) {
            return false;
        }
        filter.metric = runs->selections->metric;
        is_matched |= runs->selections[run].is_listed != NULL;
    }
    if (is_matched) {
        *error = (Error){0};
    }
    return is_matched;
}

void runs_free(Runs *runs) {
    for (size_t i = 0; runs->profiles && i < runs->paths.count; i++) {
        selection_free(&runs->selections[i]);
        profile_free(&runs->profiles[i]);
    }
    free(runs->selections);
    free(runs->profiles);
    strings_free(&runs->paths);
}
