#include "assemble/virtual_threads.h"

#include <seam/adapter.h>

#include "base/memory.h"

/* By StackId, the name of its virtual thread or zero. NULL if there are none. */
static StringId *find_names(const Profile *profile) {
    StringId *names = NULL;
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const Function *function = &profile->functions.items[profile_leaf(profile, id)->function];
        if (function->line == 0 &&
            strcmp(profile_string(profile, function->file), SEAM_VIRTUAL_THREAD) == 0) {
            names = names ? names : memory_allocate(profile->stacks.count, sizeof *names);
            names[id] = function->name;
        } else if (names) {
            names[id] = names[profile->stacks.items[id].parent];
        }
    }
    return names;
}

/* A process that a virtual thread starts has that thread's frames, but threads of its own. */
static bool *find_carriers(const Profile *profile, const StringId *names) {
    Interner pids = {0};
    bool *is_carrier = memory_allocate(profile->threads.count, sizeof *is_carrier);
    ARRAY_EACH(entry, &profile->datasets.items[0].entries) {
        if (!names[entry->stack]) {
            interner_add(&pids, &profile->threads.items[entry->thread].pid, sizeof(uint32_t));
        }
    }
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        is_carrier[id] = interner_find(&pids, &profile->threads.items[id].pid, sizeof(uint32_t));
    }
    interner_free(&pids);
    return is_carrier;
}

void virtual_threads_add(Profile *profile) {
    StringId *names = profile->datasets.count > 0 ? find_names(profile) : NULL;
    if (!names) {
        return;
    }
    bool *is_carrier = find_carriers(profile, names);
    Interner rows = INTERNER_OF(ThreadId);
    ARRAY_EACH(dataset, &profile->datasets) {
        ARRAY_EACH(entry, &dataset->entries) {
            const uint32_t key[] = {entry->thread, names[entry->stack]};
            ThreadId *row =
                key[1] && is_carrier[entry->thread] ? interner_put(&rows, key, sizeof key) : NULL;
            if (row && !*row) {
                const ProfileThread carrier = profile->threads.items[entry->thread];
                *row = profile->threads.count;
                ARRAY_PUSH(&profile->threads,
                           (ProfileThread){carrier.pid, carrier.tid, key[1], carrier.name});
            }
            entry->thread = row ? *row : entry->thread;
        }
    }
    interner_free(&rows);
    free(is_carrier);
    free(names);
}
