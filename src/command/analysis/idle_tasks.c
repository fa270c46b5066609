#include "analysis/idle_tasks.h"

#include "analysis/mine.h"
#include "base/memory.h"

static bool has_never_woken(const Profile *profile, StackId stack) {
    const Function *function = &profile->functions.items[profile_leaf(profile, stack)->function];
    return strcmp(profile_string(profile, function->name), PROFILE_IDLE_TASK) == 0;
}

/* A server's own tasks may wake to look at the clock, but none of the user's code is in them. */
bool *idle_tasks_find(const Selection *selection) {
    const Profile *profile = selection->profile;
    const Dataset *dataset = selection->dataset;
    if (dataset != profile_dataset(profile, "task") || dataset->entries.count == 0 ||
        selection->is_kept || selection->filter.layers) {
        return NULL;
    }
    const int64_t length = ARRAY_LAST(&dataset->entries)->time - dataset->entries.items->time;
    StackId *owners = mine_owners(selection);
    bool *is_idle = memory_allocate(profile->stacks.count, sizeof *is_idle);
    int64_t working = 0;
    bool has_idle_of_mine = false;
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const int64_t value = selection->stacks[id].value;
        const bool is_mine = owners[id] && selection->packages.basis != MINE_STAND_IN;
        is_idle[id] = profile_leaf(profile, id)->layer == SEAM_LAYER_WAIT &&
                      (has_never_woken(profile, id) || (!is_mine && value > length / 2));
        working += is_idle[id] ? 0 : value;
        has_idle_of_mine |= is_idle[id] && is_mine && value > 0;
    }
    /* Where little else went on meanwhile, the user's wait is what the time went to. */
    for (StackId id = 1; working < length / 2 && id < profile->stacks.count; id++) {
        is_idle[id] &= !owners[id];
    }
    free(owners);
    if (working == 0 && !has_idle_of_mine) {
        free(is_idle);
        return NULL;
    }
    return is_idle;
}
