#include "capture/resource_usage.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

#define POLL_INTERVAL (25 * MILLISECOND)

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
    STAT_PARENT = 4,
    STAT_SYSTEM = 15,
    STAT_CHILD_USER,
    STAT_CHILD_SYSTEM,
    STAT_START = 22,
    STAT_FIELD_COUNT
};

typedef struct Stat {
    char name[WIRE_THREAD_NAME_SIZE];
    int64_t fields[STAT_FIELD_COUNT];
} Stat;

static int64_t from_ticks(int64_t ticks) {
    return ticks * (SECOND / sysconf(_SC_CLK_TCK));
}

static bool read_stat(pid_t pid, Stat *stat) {
    OWNED_STRING path = memory_format("/proc/%d/stat", pid);
    Bytes text = {0};
    Error ignored;
    const char *name = file_read(path, SIZE_MAX, &text, &ignored) ? strchr(text.items, '(') : NULL;
    const char *field = name ? strrchr(name, ')') : NULL;
    if (field) {
        snprintf(stat->name, sizeof stat->name, "%.*s", (int)(field - name - 1), name + 1);
    }
    for (int i = STAT_PARENT - 1; field && i < STAT_FIELD_COUNT; i++) {
        field = strchr(field + 1, ' ');
        stat->fields[i] = field ? strtoll(field, NULL, 10) : 0;
    }
    const bool is_whole = field != NULL;
    ARRAY_FREE(&text);
    return is_whole;
}

static int64_t started_at(int64_t start_tick) {
    return from_ticks(start_tick) - clock_now(CLOCK_BOOTTIME) + clock_now(CLOCK_MONOTONIC);
}

static bool is_outsider(const Usage *usage, pid_t pid) {
    Stat stat;
    return pid == 0 || pid == getpid() ||
           (read_stat(pid, &stat) &&
            stat.fields[STAT_START] < usage->processes.items[0].start_tick);
}

/* Walking a process's page tables takes time, so that waits until it has grown by a tenth. */
static void measure_heap(Usage *usage, ProcessUsage *process) {
    enum { GROWTH_PARTS = 10 };
    const int64_t size = resident_anonymous(process->pid);
    if (size <= process->anonymous_size + process->anonymous_size / GROWTH_PARTS ||
        size <= usage->heap.size.total) {
        return;
    }
    process->anonymous_size = size;
    const ResidentHeap heap = resident_heap(process->pid);
    if (heap.total > usage->heap.size.total) {
        usage->heap = (LargestHeap){.size = heap, .pid = process->pid};
        memcpy(usage->heap.name, process->name, sizeof process->name);
    }
}

/* Returns false if it has ended. */
static bool read_process(Usage *usage, ProcessUsage *process) {
    clockid_t clock = 0;
    struct timespec used;
    Stat stat;
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    if (clock_getcpuclockid(process->pid, &clock) != 0 || clock_gettime(clock, &used) != 0 ||
        !read_stat(process->pid, &stat) || stat.fields[STAT_START] != process->start_tick) {
        return false;
    }
    const int64_t *fields = stat.fields;
    /* Those are rounded down to ticks. The clock has the exact sum of its own two. */
    const int64_t own_user = clock_nanoseconds(used) - from_ticks(fields[STAT_SYSTEM]);
    process->last = (UsageReading){
        .time = now,
        .clock = clock_nanoseconds(used),
        .times = {.user = own_user + from_ticks(fields[STAT_CHILD_USER]),
                  .system = from_ticks(fields[STAT_SYSTEM] + fields[STAT_CHILD_SYSTEM])}};
    memcpy(process->name, stat.name, sizeof stat.name);
    if (process->parent != fields[STAT_PARENT]) {
        process->parent = (pid_t)fields[STAT_PARENT];
        process->is_orphan = is_outsider(usage, process->parent);
    }
    if (usage->wants_heap) {
        measure_heap(usage, process);
    }
    return true;
}

static void index_last(Usage *usage) {
    const pid_t pid = ARRAY_LAST(&usage->processes)->pid;
    *(size_t *)interner_put(&usage->latest_by_pid, &pid, sizeof pid) = usage->processes.count;
}

static void add_process(Usage *usage, pid_t pid, int64_t start_tick) {
    const int64_t start = started_at(start_tick);
    ARRAY_PUSH(&usage->processes, (ProcessUsage){.pid = pid,
                                                 .parent = -1,
                                                 .start_tick = start_tick,
                                                 .first.time = start,
                                                 .last.time = start});
    index_last(usage);
    ProcessUsage *process = ARRAY_LAST(&usage->processes);
    if (usage->is_attached && start < usage->start && read_process(usage, process)) {
        process->first = process->last;
    }
}

/*
 * A pid may be another process's by now, or be one of another namespace. The process that has it
 * must have started after the command, and before the record.
 */
static void notice_process(Usage *usage, const WireProcess *wire) {
    const size_t *index = interner_get(&usage->latest_by_pid, &wire->pid, sizeof wire->pid);
    Stat stat;
    if (wire->pid <= 0 || !read_stat(wire->pid, &stat)) {
        return;
    }
    const int64_t start_tick = stat.fields[STAT_START];
    if ((!index || usage->processes.items[*index - 1].start_tick != start_tick) &&
        start_tick >= usage->processes.items[0].start_tick &&
        started_at(start_tick) <= wire->time + MILLISECOND) {
        add_process(usage, wire->pid, start_tick);
    }
}

/* Returns whether any has ended since the last time. */
static bool read_living(Usage *usage, const Capture *capture) {
    bool has_any_ended = false;
    while (usage->seen_processes < interner_count(&capture->processes.all)) {
        const RawProcess *process = interner_at(&capture->processes.all, ++usage->seen_processes);
        notice_process(usage, &process->wire);
    }
    ARRAY_EACH(process, &usage->processes) {
        if (!process->has_ended && !read_process(usage, process)) {
            process->has_ended = has_any_ended = true;
        }
    }
    return has_any_ended;
}

void usage_init(Usage *usage, pid_t pid, int64_t start, bool is_attached, bool wants_heap) {
    Stat stat;
    *usage = (Usage){.latest_by_pid = INTERNER_OF(size_t),
                     .start = start,
                     .next_poll = start + POLL_INTERVAL,
                     .is_attached = is_attached,
                     .wants_heap = wants_heap};
    add_process(usage, pid, read_stat(pid, &stat) ? stat.fields[STAT_START] : INT32_MAX);
}

void usage_free(Usage *usage) {
    ARRAY_FREE(&usage->processes);
    interner_free(&usage->latest_by_pid);
}

void usage_poll(Usage *usage, const Capture *capture, int64_t now) {
    const int time_per_work = usage->wants_heap ? 20 : 500; /* a heap's peak may be brief */
    if (now < usage->next_poll) {
        return;
    }
    const int64_t before = clock_now(CLOCK_THREAD_CPUTIME_ID);
    read_living(usage, capture);
    const int64_t pause = time_per_work * (clock_now(CLOCK_THREAD_CPUTIME_ID) - before);
    usage->next_poll = now + (pause > POLL_INTERVAL ? pause : POLL_INTERVAL);
}

/* A child that is reaped between its parent's reading and its own would be in neither. */
void usage_read_all(Usage *usage, const Capture *capture) {
    enum { MOST_TRIES = 4 };
    for (int i = 0; i < MOST_TRIES && read_living(usage, capture); i++) {
    }
}

static int64_t nanoseconds(struct timeval time) {
    return time.tv_sec * SECOND + time.tv_usec * MICROSECOND;
}

void usage_end_command(Usage *usage, const struct rusage *ending) {
    ProcessUsage *command = &usage->processes.items[0];
    command->last.times = (CpuTimes){nanoseconds(ending->ru_utime), nanoseconds(ending->ru_stime)};
    command->has_ended = command->is_orphan = usage->is_final = true;
}

void usage_begin_period(Usage *usage) {
    const size_t count = usage->processes.count;
    interner_free(&usage->latest_by_pid);
    usage->processes.count = usage->seen_processes = 0;
    for (size_t i = 0; i < count; i++) {
        ProcessUsage process = usage->processes.items[i];
        process.first = process.last;
        if (i == 0 || !process.has_ended) {
            ARRAY_PUSH(&usage->processes, process);
            index_last(usage);
        }
    }
    /* A period holds only its own blocks, which cannot be compared with a whole heap. */
    usage->wants_heap = false;
    usage->heap = (LargestHeap){0};
}

CpuTimes usage_total(const Usage *usage) {
    CpuTimes total = {0};
    ARRAY_EACH(process, &usage->processes) {
        const bool is_in_parent = process->has_ended && !process->is_orphan;
        total.user += (is_in_parent ? 0 : process->last.times.user) - process->first.times.user;
        total.system +=
            (is_in_parent ? 0 : process->last.times.system) - process->first.times.system;
    }
    return (CpuTimes){total.user > 0 ? total.user : 0, total.system > 0 ? total.system : 0};
}
