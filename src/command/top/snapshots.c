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
            *sum = (Entry){.time = key[1] ? FEED_RECENT : 0,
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
    const Feed *feed = context;
    OWNED_STRING path = memory_format("/proc/self/fd/%d", feed->pipe[WRITE_END]);
    Error ignored; /* the screen keeps the last one */
    close(feed->pipe[READ_END]);
    ARRAY_EACH(dataset, &profile->datasets)
        condense(dataset, feed->since, profile->recording.duration - RECENT_TIME);
    profile->processes.count = profile->moments.count = 0;
    return profile_save(profile, path, &ignored);
}

static void start(Feed *feed, Session *session) {
    if (pipe2(feed->pipe, O_CLOEXEC) != 0) {
        return;
    }
    feed->is_outdated = false;
    feed->maker = session_snapshot(session, SNAPSHOT_PREVIEW, send_profile, feed);
    close(feed->pipe[WRITE_END]);
    if (!feed->maker) {
        close(feed->pipe[READ_END]);
    }
}

/* Returns the CPU time that it took. */
static int64_t stop(Feed *feed) {
    struct rusage usage = {0};
    kill(feed->maker, SIGKILL);
    wait4(feed->maker, NULL, 0, &usage);
    close(feed->pipe[READ_END]);
    feed->maker = 0;
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * MICROSECOND;
}

static bool receive(Feed *feed, Profile *profile) {
    enum { REST_PER_WORK = 9 };
    OWNED_STRING path = memory_format("/proc/self/fd/%d", feed->pipe[READ_END]);
    Error ignored;
    profile_init(profile);
    const bool is_loaded =
        !feed->is_outdated && profile_load_needed(path, NULL, (Needs){0}, profile, &ignored);
    const int64_t rest = REST_PER_WORK * stop(feed);
    if (!feed->is_outdated) {
        feed->due =
            clock_now(CLOCK_MONOTONIC) + (rest > SHORTEST_INTERVAL ? rest : SHORTEST_INTERVAL);
    }
    if (!is_loaded) {
        profile_free(profile);
    }
    return is_loaded;
}

bool feed_step(Feed *feed, Session *session, bool is_wanted, Profile *profile) {
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    feed->due = feed->due ? feed->due : now + FIRST_DELAY;
    if (feed->maker) {
        return poll(&(struct pollfd){feed->pipe[READ_END], POLLIN, 0}, 1, 0) > 0 &&
               receive(feed, profile);
    }
    if (is_wanted && now >= feed->due) {
        start(feed, session);
    }
    return false;
}

void feed_reset(Feed *feed, Session *session) {
    feed->since = clock_now(CLOCK_MONOTONIC) - session_period(session).start;
    feed->is_outdated = true;
    feed->due = 0;
}

void feed_close(Feed *feed) {
    if (feed->maker) {
        stop(feed);
    }
}
