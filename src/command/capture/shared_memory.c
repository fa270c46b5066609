#include "capture/shared_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "system/temp_files.h"

#define DIRECTORY "/dev/shm"
#define ENDING ".lanes"

enum {
    /* The program waits while the first are reserved, and runs while the rest are. */
    FIRST_LANES = 8,
    USUAL_LANES = 64,
    HEADROOM = 16, /* times what one drain finds, for when the collector is kept waiting */
};

/* Pages are reserved before use, because a write to a full tmpfs would kill the program. */
static int reserve(SharedMemory *shared, uint32_t lanes) {
    lanes = MIN(lanes, shared->lane_limit);
    if (lanes <= shared->lane_count) {
        return 0;
    }
    const int cause = posix_fallocate(shared->fd, 0, (off_t)(1 + lanes) * WIRE_LANE_SIZE);
    if (cause == 0) {
        shared->lane_count = lanes;
    } else {
        shared->lane_limit = shared->lane_count + (lanes - shared->lane_count) / 2;
    }
    return cause;
}

/* Returns zero or an errno. */
static int map(SharedMemory *shared) {
    void *mapped = mmap(NULL, WIRE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, shared->fd, 0);
    shared->header = mapped == MAP_FAILED ? NULL : mapped;
    return shared->header ? 0 : errno;
}

bool shared_memory_create(SharedMemory *shared, WireTimer timer, int64_t period, size_t size_limit,
                          Error *error) {
    struct rlimit files = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &files);
    if (files.rlim_cur < 2 * WIRE_LANE_SIZE) {
        return FAIL(error,
                    "cannot make shared memory: the limit on file size (ulimit -f) is too low");
    }
    const size_t allowed = files.rlim_cur - WIRE_LANE_SIZE;
    const size_t lane_limit = (size_limit < allowed ? size_limit : allowed) / WIRE_LANE_SIZE;
    *shared =
        (SharedMemory){.lane_limit = lane_limit < WIRE_MAX_LANES ? lane_limit : WIRE_MAX_LANES};
    shared->fd = temp_files_create(DIRECTORY, ENDING, &shared->path);
    int cause = shared->fd < 0 ? errno : reserve(shared, FIRST_LANES);
    cause = cause ? cause : map(shared);
    if (!shared->header) {
        shared_memory_destroy(shared);
        return FAIL(error, "cannot make shared memory in " DIRECTORY ": %s", strerror(cause));
    }
    shared->header->magic = WIRE_MAGIC;
    shared->header->timer = timer;
    shared->header->period = period;
    shared->header->lane_count = shared->lane_count;
    return true;
}

void shared_memory_reserve_ahead(SharedMemory *shared) {
    reserve(shared, 2 * USUAL_LANES);
    shared->header->lane_count = shared->lane_count;
}

Strings shared_memory_list(const char *token) {
    return temp_files_list(DIRECTORY, token, ENDING);
}

bool shared_memory_claim(SharedMemory *shared, const char *path, bool waits_for_maker) {
    struct stat status;
    *shared = (SharedMemory){.fd = temp_files_claim(path, waits_for_maker)};
    if (shared->fd < 0) {
        return false;
    }
    shared->path = memory_format("%s", path);
    if (fstat(shared->fd, &status) == 0 && status.st_size >= WIRE_LANE_SIZE) {
        const off_t lanes = status.st_size / WIRE_LANE_SIZE - 1;
        shared->lane_count = MIN(lanes, WIRE_MAX_LANES);
        map(shared);
    }
    return true;
}

static bool take_from_the_dead(WireLane *lane) {
    int holder = lane->holder;
    return holder > 0 && kill(holder, 0) != 0 && errno == ESRCH &&
           atomic_compare_exchange_strong(&lane->holder, &holder, 0);
}

static size_t empty_lanes(SharedMemory *shared, bool even_if_held, LaneSink *sink, void *context) {
    size_t total = 0;
    for (uint32_t index = 0; index < shared->lane_count; index++) {
        _Alignas(WIRE_ALIGNMENT) unsigned char copy[WIRE_LANE_SIZE];
        WireLane *lane = &shared->header->lanes[index];
        if (lane->used == 0) {
            continue;
        }
        const bool is_taken = wire_lane_try_take(lane) || take_from_the_dead(lane);
        if (!is_taken && !even_if_held) {
            total +=
                (size_t)2 * WIRE_LANE_SIZE / HEADROOM; /* it may stay held, so make up for it */
            continue;
        }
        const uint32_t used = lane->used;
        const size_t size = used < sizeof copy ? used : sizeof copy;
        memcpy(copy, wire_lane_bytes(shared->header, index), size);
        if (is_taken) {
            wire_lane_release(lane, 0);
        }
        sink(context, copy, size);
        total += size;
    }
    return total;
}

void shared_memory_drain(SharedMemory *shared, LaneSink *sink, void *context) {
    const size_t wanted = HEADROOM * empty_lanes(shared, false, sink, context) / WIRE_LANE_SIZE;
    reserve(shared, MAX(wanted, USUAL_LANES));
    shared->header->lane_count = shared->lane_count;
}

/* A lane that has just been given back may have other records after its tree. */
Bytes shared_memory_copy_trees(const SharedMemory *shared) {
    Bytes records = {0};
    for (uint32_t index = 0; index < shared->lane_count; index++) {
        const unsigned char *bytes = wire_lane_bytes(shared->header, index);
        if (shared->header->lanes[index].holder > 0) {
            const WireRecord head = {.type = WIRE_NODES, .size = WIRE_LANE_SIZE};
            bytes_append(&records, &head, sizeof head);
            bytes_append(&records, bytes + sizeof head, WIRE_LANE_SIZE - sizeof head);
        }
    }
    return records;
}

void shared_memory_finish(SharedMemory *shared, LaneSink *sink, void *context) {
    shared->header->closed = 1;
    empty_lanes(shared, true, sink, context);
}

void shared_memory_destroy(SharedMemory *shared) {
    if (shared->header) {
        munmap(shared->header, WIRE_SIZE);
    }
    if (shared->fd >= 0) {
        char link[PATH_MAX];
        snprintf(link, sizeof link, "%s" SHARED_MEMORY_LINK_ENDING, shared->path);
        unlink(link);
        unlink(shared->path);
        close(shared->fd);
    }
    free(shared->path);
    *shared = (SharedMemory){.fd = -1};
}
