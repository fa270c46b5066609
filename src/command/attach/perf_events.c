#include "attach/perf_events.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch/perf_registers.h"
#include "base/clock.h"
#include "base/memory.h"
#include "syscall/perf_timer.h"
#include "system/permissions.h"

enum {
    LARGEST_RING = 4 << 20,
    SMALLEST_RING = 64 << 10,
    COUNT_RING = 64 << 10, /* a whole page on any kernel, and room for 1,600 ends of threads */
    ALL_RINGS = 128 << 20,
    LARGEST_STACK_COPY = 32 << 10,
    SMALLEST_STACK_COPY = 8 << 10,
    SMALLEST_RECORD = 24, /* its header, ids and time */
};

/* A ring is to hold the samples of this long, for when we are kept from a processor. */
#define RING_TIME (100 * MILLISECOND)

static int open_event(struct perf_event_attr attributes, pid_t tid, int processor) {
    attributes.size = PERF_ATTR_SIZE_VER3; /* the first with a choice of clock */
    attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC;
    return (int)syscall(SYS_perf_event_open, &attributes, tid, processor, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Events of our own hold the rings, since one whose thread has ended can no longer be waited on. */
static bool open_ring_owners(PerfEvents *events, Error *error) {
    struct perf_event_attr attributes = perf_timer_attributes(0);
    attributes.config = PERF_COUNT_SW_DUMMY;
    attributes.disabled = 1;
    attributes.watermark = 1;
    attributes.wakeup_watermark = 1;
    for (int i = 0; i < 2 * sysconf(_SC_NPROCESSORS_CONF); i++) {
        const PerfRing ring = {.processor = i / 2, .is_for_counts = i % 2};
        const int fd = open_event(attributes, 0, ring.processor);
        if (fd >= 0) {
            ARRAY_PUSH(&events->rings, ring);
            ARRAY_PUSH(&events->ring_owners, (struct pollfd){.fd = fd, .events = POLLIN});
        } else if (errno != ENODEV) { /* which says that it is offline */
            return permissions_explain_perf(errno, error);
        }
    }
    return events->rings.count > 0 || permissions_explain_perf(ENODEV, error);
}

static size_t mapped_size(const PerfRing *ring) {
    return (size_t)getpagesize() + ring->size;
}

static void unmap_rings(PerfEvents *events) {
    ARRAY_EACH(ring, &events->rings) {
        if (ring->head) {
            munmap(ring->head, mapped_size(ring));
        }
        ring->head = NULL;
    }
}

static bool map_rings(PerfEvents *events) {
    for (size_t i = 0; i < events->rings.count; i++) {
        PerfRing *ring = &events->rings.items[i];
        ring->size = ring->is_for_counts ? COUNT_RING : events->ring_size;
        void *head = mmap(NULL, mapped_size(ring), PROT_READ | PROT_WRITE, MAP_SHARED,
                          events->ring_owners.items[i].fd, 0);
        if (head == MAP_FAILED) {
            unmap_rings(events);
            return false;
        }
        ring->head = head;
    }
    return true;
}

static bool may_see_kernel(void) {
    struct perf_event_attr attributes = perf_timer_attributes(SECOND);
    attributes.disabled = 1;
    attributes.exclude_kernel = 0;
    const int fd = open_event(attributes, 0, -1);
    return fd >= 0 && close(fd) == 0;
}

bool perf_events_open(PerfEvents *events, int64_t period, Error *error) {
    *events = (PerfEvents){.period = period};
    if (!open_ring_owners(events, error)) {
        return false;
    }
    events->sees_kernel = may_see_kernel();
    /* Rings are locked in memory, of which an ordinary user has little. */
    for (events->ring_size = LARGEST_RING; events->ring_size >= SMALLEST_RING;
         events->ring_size /= 2) {
        if (events->ring_size * events->rings.count / 2 <= ALL_RINGS && map_rings(events)) {
            return true;
        }
    }
    return FAIL(error, "there is no room for perf's buffers; raise ulimit -l");
}

void perf_events_close(PerfEvents *events) {
    PollFds *both[] = {&events->followers, &events->ring_owners};
    unmap_rings(events);
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        ARRAY_EACH(event, both[i])
            close(event->fd);
        ARRAY_FREE(both[i]);
    }
    ARRAY_FREE(&events->rings);
    ARRAY_FREE(&events->wrapped);
}

/* perf_records.c reads what this asks for. */
static struct perf_event_attr sampling_attributes(const PerfEvents *events) {
    size_t copied = LARGEST_STACK_COPY;
    while (copied > SMALLEST_STACK_COPY &&
           (int64_t)(events->ring_size / copied) * events->period < RING_TIME) {
        copied /= 2;
    }
    struct perf_event_attr attributes = perf_timer_attributes(events->period);
    attributes.exclude_kernel = !events->sees_kernel;
    attributes.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN |
                             PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes.exclude_callchain_kernel = 1;
    attributes.sample_regs_user = ARCH_PERF_REGISTERS;
    attributes.sample_stack_user = copied;
    attributes.task = attributes.comm = attributes.comm_exec = 1;
    attributes.mmap = attributes.mmap2 = 1;
    return attributes;
}

static struct perf_event_attr counting_attributes(void) {
    struct perf_event_attr attributes = perf_timer_attributes(0);
    attributes.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    attributes.inherit_stat = 1;
    return attributes;
}

/* Our own events never start, as we never call exec. A child's copies start when it does. */
int perf_events_follow(PerfEvents *events, pid_t tid) {
    const size_t known = events->followers.count;
    for (size_t i = 0; i < events->rings.count; i++) {
        const PerfRing *ring = &events->rings.items[i];
        struct perf_event_attr attributes =
            ring->is_for_counts ? counting_attributes() : sampling_attributes(events);
        attributes.inherit = attributes.sample_id_all = 1;
        attributes.disabled = attributes.enable_on_exec = tid == 0;
        const int fd = open_event(attributes, tid, ring->processor);
        if (fd >= 0) {
            ARRAY_PUSH(&events->followers, (struct pollfd){.fd = fd});
        }
        if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, events->ring_owners.items[i].fd) != 0) {
            const int cause = errno;
            while (events->followers.count > known) {
                close(events->followers.items[--events->followers.count].fd);
            }
            return cause;
        }
    }
    return 0;
}

int perf_counter_open(pid_t tid) {
    return open_event(perf_timer_attributes(0), tid, -1);
}

int64_t perf_counter_read(int counter) {
    int64_t time = 0;
    return read(counter, &time, sizeof time) == sizeof time ? time : 0;
}

/* Records are made of words, so none of those runs over the end. */
static const void *ring_at(const PerfRing *ring, uint64_t offset) {
    return (const char *)ring->head + ring->head->data_offset +
           (ring->head->data_tail + offset) % ring->size;
}

/* Of the ring's first record, or INT64_MAX. A sample has it after its ids, and any other last. */
static int64_t first_time(const PerfRing *ring) {
    const uint64_t end = __atomic_load_n(&ring->head->data_head, __ATOMIC_ACQUIRE);
    const int64_t unread = (int64_t)(end - ring->head->data_tail);
    const struct perf_event_header *record = ring_at(ring, 0);
    if (unread <= 0) {
        return INT64_MAX;
    }
    /* Threads that end at the same moment can still tear each other's counts. */
    if (record->size < SMALLEST_RECORD || record->size % sizeof end != 0 || record->size > unread) {
        __atomic_store_n(&ring->head->data_tail, end, __ATOMIC_RELEASE);
        return INT64_MAX;
    }
    const size_t offset = record->type == PERF_RECORD_SAMPLE ? sizeof *record + 2 * sizeof(pid_t)
                                                             : record->size - sizeof(int64_t);
    return *(const int64_t *)ring_at(ring, offset);
}

static const struct perf_event_header *first_record(PerfEvents *events, const PerfRing *ring) {
    const struct perf_event_header *record = ring_at(ring, 0);
    const size_t room = ring->size - ring->head->data_tail % ring->size;
    if (record->size <= room) {
        return record;
    }
    events->wrapped.count = 0;
    bytes_append(&events->wrapped, record, room);
    bytes_append(&events->wrapped, ring_at(ring, room), record->size - room);
    return (const struct perf_event_header *)events->wrapped.items;
}

void perf_events_drain(PerfEvents *events, int64_t until, PerfSink *sink, void *context) {
    for (;;) {
        const PerfRing *oldest = NULL;
        int64_t oldest_time = until;
        ARRAY_EACH(ring, &events->rings) {
            const int64_t time = first_time(ring);
            oldest = time < oldest_time ? ring : oldest;
            oldest_time = time < oldest_time ? time : oldest_time;
        }
        if (!oldest) {
            return;
        }
        const struct perf_event_header *record = first_record(events, oldest);
        if (!oldest->is_for_counts || record->type == PERF_RECORD_READ) {
            PerfRecord parsed = perf_record_parse(record);
            parsed.time = oldest_time;
            parsed.processor = (size_t)oldest->processor;
            sink(context, &parsed);
        }
        __atomic_store_n(&oldest->head->data_tail, oldest->head->data_tail + record->size,
                         __ATOMIC_RELEASE);
    }
}

void perf_events_wait(PerfEvents *events, int64_t timeout) {
    ARRAY_EACH(ring, &events->rings) {
        if (first_time(ring) != INT64_MAX) {
            return;
        }
    }
    ppoll(events->ring_owners.items, events->ring_owners.count,
          &(struct timespec){timeout / SECOND, timeout % SECOND}, NULL);
}

void perf_events_sweep(PerfEvents *events) {
    size_t kept = 0;
    if (poll(events->followers.items, events->followers.count, 0) <= 0) {
        return;
    }
    ARRAY_EACH(event, &events->followers) {
        if (event->revents & POLLHUP) {
            close(event->fd);
        } else {
            events->followers.items[kept++] = *event;
        }
    }
    events->followers.count = kept;
}
