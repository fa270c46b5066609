#include "top/snapshots.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "formats/load/load.h"

#define FIRST_DELAY (200 * MILLISECOND)
#define SHORTEST_INTERVAL (500 * MILLISECOND)
#define RECENT_TIME (3 * SECOND)

enum { READ_END, WRITE_END };

/* Adds up equal stacks, so that what the collector has to load does not grow with time. */
static void condense(Dataset *dataset, int64_t since, int64_t recent) {
    Interner sums = INTERNER_OF(Entry);
    ARRAY_EACH(entry, &dataset->entries) {
        const uint32_t key[] = {entry->stack, entry->time >= recent};
        if (entry->time >= since) {
            Entry *sum = interner_put(&sums, key, sizeof key);
            *sum = (Entry){.time = key[1] ? SNAPSHOT_RECENT : 0,
                           .value = sum->value + entry->value,
                           .thread = entry->thread,
                           .stack = entry->stack,
                           .samples = sum->samples + entry->samples};
        }
    }
    dataset->entries.count = 0;
    INTERNER_EACH(id, &sums)
        ARRAY_PUSH(&dataset->entries, *(Entry *)interner_at(&sums, id));
    interner_free(&sums);
}

static bool send_profile(Profile *profile, void *context) {
    const Snapshots *snapshots = context;
    OWNED_STRING path = memory_format("/proc/self/fd/%d", snapshots->pipe[WRITE_END]);
    Error ignored; /* the screen keeps the last one */
    close(snapshots->pipe[READ_END]);
    ARRAY_EACH(dataset, &profile->datasets)
        condense(dataset, snapshots->since, profile->recording.duration - RECENT_TIME);
    profile->processes.count = profile->moments.count = 0;
    return profile_save(profile, path, &ignored);
}

static void start(Snapshots *snapshots, Session *session) {
    if (pipe2(snapshots->pipe, O_CLOEXEC) != 0) {
        return;
    }
    snapshots->is_outdated = false;
    snapshots->maker = session_snapshot(session, SNAPSHOT_PREVIEW, send_profile, snapshots);
    close(snapshots->pipe[WRITE_END]);
    if (!snapshots->maker) {
        close(snapshots->pipe[READ_END]);
    }
}

/* Returns the CPU time that it took. */
static int64_t stop(Snapshots *snapshots) {
    struct rusage usage = {0};
    kill(snapshots->maker, SIGKILL);
    wait4(snapshots->maker, NULL, 0, &usage);
    close(snapshots->pipe[READ_END]);
    snapshots->maker = 0;
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * MICROSECOND;
}

static bool receive(Snapshots *snapshots, Profile *profile) {
    enum { REST_PER_WORK = 9 };
    OWNED_STRING path = memory_format("/proc/self/fd/%d", snapshots->pipe[READ_END]);
    Error ignored;
    profile_init(profile);
    const bool is_loaded =
        !snapshots->is_outdated && profile_load(path, NULL, (Needs){0}, profile, &ignored);
    const int64_t rest = REST_PER_WORK * stop(snapshots);
    if (!snapshots->is_outdated) {
        snapshots->due =
            clock_now(CLOCK_MONOTONIC) + (rest > SHORTEST_INTERVAL ? rest : SHORTEST_INTERVAL);
    }
    if (!is_loaded) {
        profile_free(profile);
    }
    return is_loaded;
}

bool snapshots_step(Snapshots *snapshots, Session *session, bool is_wanted, Profile *profile) {
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    snapshots->due = snapshots->due ? snapshots->due : now + FIRST_DELAY;
    if (snapshots->maker) {
        return poll(&(struct pollfd){snapshots->pipe[READ_END], POLLIN, 0}, 1, 0) > 0 &&
               receive(snapshots, profile);
    }
    if (is_wanted && now >= snapshots->due) {
        start(snapshots, session);
    }
    return false;
}

void snapshots_reset(Snapshots *snapshots, Session *session) {
    snapshots->since = clock_now(CLOCK_MONOTONIC) - session_period(session).start;
    snapshots->is_outdated = true;
    snapshots->due = 0;
}

void snapshots_close(Snapshots *snapshots) {
    if (snapshots->maker) {
        stop(snapshots);
    }
}
