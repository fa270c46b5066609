#include "analysis/window.h"

/* An entry with no samples is a span, and its time is its start. */
static void split_spans(Dataset *dataset, int64_t time) {
    ARRAY(Entry) whole = {dataset->entries.items, dataset->entries.count, 0};
    dataset->entries.items = NULL;
    dataset->entries.count = dataset->entries.capacity = 0;
    ARRAY_EACH(entry, &whole) {
        if (entry->samples == 0 && entry->time >= 0 && entry->time < time &&
            entry->value > time - entry->time) {
            Entry before = *entry;
            before.value = time - entry->time;
            ARRAY_PUSH(&dataset->entries, before);
            entry->value -= before.value;
            entry->time = time;
        }
        ARRAY_PUSH(&dataset->entries, *entry);
    }
    ARRAY_FREE(&whole);
}

bool dataset_has_times(const Dataset *dataset) {
    ARRAY_EACH(entry, &dataset->entries) {
        if (entry->time > 0) {
            return true;
        }
    }
    return false;
}

static bool has_timeline(const Profile *profile) {
    ARRAY_EACH(dataset, &profile->datasets) {
        if (dataset_has_times(dataset)) {
            return true;
        }
    }
    /* A trace may be one span, from its very start. */
    return profile_dataset(profile, "duration") && profile->recording.duration > 0;
}

bool window_prepare(Profile *profile, int64_t from, int64_t to, Error *error) {
    if (!profile->recording.origin || (!from && !to)) {
        return true;
    }
    if (!has_timeline(profile)) {
        return FAIL(error, "--from and --to need times, and this profile (%s) has none",
                    profile_string(profile, profile->recording.origin));
    }
    ARRAY_EACH(dataset, &profile->datasets) {
        if (unit_is_time(profile_string(profile, dataset->unit))) {
            split_spans(dataset, from);
            split_spans(dataset, to);
        }
    }
    return true;
}
