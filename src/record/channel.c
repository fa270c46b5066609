#include "record/channel.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "record/system.h"

const char channel_working_directory[] = "";

/* Most processes never need more, and address space counts against a program's own limits. */
enum { FIRST_LANES = 15, FIRST_SIZE = (1 + FIRST_LANES) * WIRE_LANE_SIZE };

static WireHeader *header;
static WireHeader *_Atomic whole_file; /* a second view, made when those lanes are all full */

static bool is_ours(int fd) {
    struct stat status = {0};
    return SYSCALL(fstat, fd, (long)&status) == 0 && S_ISREG(status.st_mode) &&
           status.st_uid == (uid_t)SYSCALL(geteuid, 0) && status.st_size >= WIRE_LANE_SIZE;
}

bool channel_open(const char *path) {
    const int fd = (int)SYSCALL(openat, AT_FDCWD, (long)path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (fd < 0) {
        return false;
    }
    WireHeader *mapped =
        is_ours(fd) ? system_map(FIRST_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd) : NULL;
    SYSCALL(close, fd);
    if (!mapped) {
        return false;
    }
    if (mapped->magic != WIRE_MAGIC || mapped->period <= 0) {
        SYSCALL(munmap, (long)mapped, FIRST_SIZE);
        return false;
    }
    SYSCALL(madvise, (long)mapped, FIRST_SIZE, MADV_DONTDUMP);
    header = mapped;
    return true;
}

WireHeader *channel_header(void) {
    return header;
}

bool channel_is_open(void) {
    return header && !atomic_load_explicit(&header->closed, memory_order_relaxed);
}

WireId channel_new_id(void) {
    return header ? atomic_fetch_add(&header->last_id, 1) + 1 : 0;
}

static bool has_room(const WireLane *lane, size_t size) {
    return atomic_load_explicit(&lane->used, memory_order_relaxed) + size <= WIRE_LANE_SIZE;
}

/* NULL if the lane cannot be mapped. */
static unsigned char *lane_bytes(uint32_t index) {
    if (index < FIRST_LANES) {
        return wire_lane_bytes(header, index);
    }
    if (!whole_file) {
        /* With an old size of zero, mremap maps the same file again, and needs no descriptor. */
        const long mapped = SYSCALL(mremap, (long)header, 0, WIRE_SIZE, MREMAP_MAYMOVE);
        WireHeader *none = NULL;
        if (mapped < 0) {
            return NULL;
        }
        if (!atomic_compare_exchange_strong(&whole_file, &none, (WireHeader *)mapped)) {
            SYSCALL(munmap, mapped, WIRE_SIZE);
        }
    }
    return wire_lane_bytes(whole_file, index);
}

void *channel_begin(Draft *draft, WireType type, size_t size) {
    const size_t total =
        (sizeof(WireRecord) + size + WIRE_ALIGNMENT - 1) / WIRE_ALIGNMENT * WIRE_ALIGNMENT;
    const uint32_t count = header ? atomic_load(&header->lane_count) : 0;
    /* Always from the first lane, so that a few pages stay warm and the rest stay untouched. */
    for (uint32_t index = 0; index < count && index < WIRE_MAX_LANES; index++) {
        WireLane *lane = &header->lanes[index];
        if (!has_room(lane, total) || !wire_lane_try_take(lane)) {
            continue;
        }
        const uint32_t used = atomic_load_explicit(&lane->used, memory_order_relaxed);
        unsigned char *bytes = lane_bytes(index);
        if (!bytes || used + total > WIRE_LANE_SIZE) {
            wire_lane_release(lane, used);
            if (!bytes) {
                break;
            }
            continue;
        }
        WireRecord *record = (WireRecord *)(bytes + used);
        *record = (WireRecord){.type = type, .size = total};
        *draft = (Draft){.lane = lane, .used_after = used + total};
        return record + 1;
    }
    return NULL;
}

void channel_commit(const Draft *draft) {
    wire_lane_release(draft->lane, draft->used_after);
}

static size_t string_length(const char *text) {
    return text ? strnlen(text, PATH_MAX - 1) : 0;
}

/* Returns the next free byte. */
static char *write_string(char *to, const char *text) {
    const size_t length = string_length(text);
    if (length) {
        memcpy(to, text, length);
    }
    to[length] = '\0';
    if (text == channel_working_directory) {
        const long size = SYSCALL(getcwd, (long)to, PATH_MAX);
        return to + (size > 0 ? size : 1);
    }
    return to + length + 1;
}

bool channel_send(WireType type, const void *body, size_t size, const char *const *strings,
                  size_t string_count) {
    size_t most = size;
    for (size_t i = 0; i < string_count; i++) {
        most += strings[i] == channel_working_directory ? PATH_MAX : string_length(strings[i]) + 1;
    }
    Draft draft;
    char *start = channel_begin(&draft, type, most);
    if (!start) {
        return false;
    }
    if (size) {
        memcpy(start, body, size);
    }
    char *end = start + size;
    for (size_t i = 0; i < string_count; i++) {
        end = write_string(end, strings[i]);
    }

    /* Give back what the working directory did not need. */
    const uint32_t spare = (size_t)(start + most - end) / WIRE_ALIGNMENT * WIRE_ALIGNMENT;
    ((WireRecord *)start - 1)->size -= spare;
    draft.used_after -= spare;
    channel_commit(&draft);
    return true;
}

void channel_count_loss(int64_t time) {
    atomic_fetch_add(&header->lost_samples, 1);
    atomic_fetch_add(&header->lost_time, time);
}
