#include "record/channel.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "record/journal.h"
#include "syscall/syscall.h"
#include "wire/encode.h"

const char host_working_directory[] = "";
const char host_first_directory[] = "";

static LARGE char first_directory[PATH_MAX];

/* Most processes never need more, and address space counts against a program's own limits. */
enum { FIRST_LANES = 15, FIRST_SIZE = (1 + FIRST_LANES) * WIRE_LANE_SIZE };

static LARGE WireHeader own_header;
static WireHeader *header = &own_header;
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
        is_ours(fd) ? sys_map(FIRST_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd) : NULL;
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

bool channel_is_shared(void) {
    return header != &own_header;
}

bool channel_is_open(void) {
    return channel_is_shared() && !atomic_load_explicit(&header->closed, memory_order_relaxed);
}

WireId channel_new_id(void) {
    return atomic_fetch_add(&header->last_id, 1) + 1;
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

static void *begin_in_lane(Draft *draft, WireType type, size_t size, uint32_t first_lane) {
    const uint32_t total = wire_record_size(size);
    const uint32_t count = header->lane_count;
    /* Always from the first lane, so that a few pages stay warm and the rest stay untouched. */
    for (uint32_t index = first_lane; index < count && index < WIRE_MAX_LANES; index++) {
        WireLane *lane = &header->lanes[index];
        if (!has_room(lane, total) || !wire_lane_try_take(lane)) {
            continue;
        }
        const uint32_t used = atomic_load_explicit(&lane->used, memory_order_relaxed);
        unsigned char *bytes = lane_bytes(index);
        if (bytes && used + total <= WIRE_LANE_SIZE) {
            WireRecord *record = (WireRecord *)(bytes + used);
            *record = (WireRecord){.type = type, .size = total};
            *draft = (Draft){.lane = lane, .used_after = used + total};
            return record + 1;
        }
        wire_lane_release(lane, used);
        if (!bytes) {
            break;
        }
    }
    return NULL;
}

static void *begin_in_journal(Draft *draft, WireType type, size_t size) {
    *draft = (Draft){.type = type, .body = journal_begin(size)};
    return draft->body;
}

void *channel_begin(Draft *draft, WireType type, size_t size) {
    return channel_is_shared() ? begin_in_lane(draft, type, size, 0)
                               : begin_in_journal(draft, type, size);
}

void channel_commit(const Draft *draft) {
    if (draft->lane) {
        wire_lane_release(draft->lane, draft->used_after);
    } else {
        journal_commit(draft->body, draft->type);
    }
}

void *channel_hold(WireType type, WireLane **lane) {
    enum { NEVER_HELD = 6, SIZE = WIRE_LANE_SIZE - sizeof(WireRecord) }; /* samples need some */
    Draft draft = {0};
    void *body = channel_is_open() ? begin_in_lane(&draft, type, SIZE, NEVER_HELD) : NULL;
    *lane = draft.lane;
    if (body) {
        memset(body, 0, SIZE);
        draft.lane->used = draft.used_after;
        draft.lane->holder = sys_pid();
    }
    return body;
}

void channel_release(WireLane *lane, void *body, size_t size) {
    ((WireRecord *)body - 1)->size = wire_record_size(size);
    lane->holder = 0;
    wire_lane_release(lane, wire_record_size(size));
}

typedef void *Beginner(Draft *draft, WireType type, size_t size);

/* A walker has no stack to spare for the longest path, so a long one goes into `*mapped`. */
static const char *read_directory(char *buffer, size_t size, char **mapped) {
    if (SYSCALL(getcwd, (long)buffer, (long)size) > 0) {
        return buffer;
    }
    *mapped = *mapped ? *mapped : sys_allocate(PATH_MAX);
    return *mapped && SYSCALL(getcwd, (long)*mapped, PATH_MAX) > 0 ? *mapped : "";
}

static bool write_record(Beginner *begin, WireType type, const void *body, size_t size,
                         const char *const *strings, size_t string_count) {
    enum { USUAL_PATH = 256 };
    const char *texts[WIRE_MAX_STRINGS];
    char directory[USUAL_PATH];
    char *long_directory = NULL;
    for (size_t i = 0; i < string_count; i++) {
        texts[i] = strings[i] == host_working_directory
                       ? read_directory(directory, sizeof directory, &long_directory)
                   : strings[i] == host_first_directory ? first_directory
                                                        : strings[i];
    }
    Draft draft;
    char *to = begin(&draft, type, wire_body_size(size, texts, string_count));
    if (to) {
        wire_write_body(to, body, size, texts, string_count);
        channel_commit(&draft);
    }
    sys_free(long_directory, PATH_MAX);
    return to != NULL;
}

void channel_note_first_directory(void) {
    SYSCALL(getcwd, (long)first_directory, sizeof first_directory);
}

bool channel_send(WireType type, const void *body, size_t size, const char *const *strings,
                  size_t string_count) {
    return write_record(channel_begin, type, body, size, strings, string_count);
}

bool channel_keep(WireType type, const void *body, size_t size, const char *const *strings,
                  size_t string_count) {
    return write_record(begin_in_journal, type, body, size, strings, string_count);
}

void channel_count_loss(int64_t time) {
    atomic_fetch_add(&header->lost_samples, 1);
    atomic_fetch_add(&header->lost_time, time);
}
