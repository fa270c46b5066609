#include "analysis/clocks.h"

ClockTimes clocks_sum(const Dataset *dataset) {
    ClockTimes times = {0};
    for (size_t i = 0; dataset && i < dataset->entries.count; i++) {
        const Entry *entry = &dataset->entries.items[i];
        times.samples += entry->samples;
        *(entry->samples ? &times.sampled : &times.measured) += entry->value;
    }
    return times;
}

const Dataset *clocks_sampled(const Profile *profile) {
    const Dataset *wall = profile_dataset(profile, "wall");
    return wall ? wall : profile_dataset(profile, "cpu");
}
