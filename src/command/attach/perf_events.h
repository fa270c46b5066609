/*
 * The kernel's samples of other processes, and its records of them. A thread that is followed has
 * two events for each processor, which its later threads and children inherit: one samples, and one
 * counts. Each kind has its own ring on each processor. A ring is safe for one processor only, yet
 * a count is written from wherever its thread ends, and would now and then tear a sample.
 */
#pragma once

#include <poll.h>

#include "base/error.h"
#include "remote/process_memory.h"

typedef enum PerfRecordKind {
    RECORD_OF_SAMPLE,
    RECORD_OF_FORK, /* of a thread or a process */
    RECORD_OF_EXEC,
    RECORD_OF_NAME,
    RECORD_OF_MAPPING,
    RECORD_OF_EXIT,
    RECORD_OF_COUNT, /* after the exit of a thread that inherited: its time on one processor */
    RECORD_OF_LOSS,
    RECORD_OF_OTHER
} PerfRecordKind;

/* What it points to lasts until the next. */
typedef struct PerfRecord {
    PerfRecordKind kind;
    int64_t time; /* CLOCK_MONOTONIC */
    pid_t pid;
    pid_t tid;
    size_t processor;
    pid_t parent_pid; /* of a fork */
    pid_t parent_tid;
    const char *name; /* of an exec too */
    Mapping mapping;
    int64_t amount; /* the nanoseconds that were counted, or the records that were lost */
    bool in_kernel;
    bool is_32_bit;
    StackCopy copy; /* empty if the thread has no user space, or a 32-bit one */
} PerfRecord;

typedef struct PerfRing {
    int processor;
    bool is_for_counts;
    size_t size;
    struct perf_event_mmap_page *head;
} PerfRing;

typedef ARRAY(struct pollfd) PollFds;

typedef struct PerfEvents {
    int64_t period;
    bool sees_kernel; /* this user may sample there too */
    size_t ring_size; /* of those for samples */
    ARRAY(PerfRing) rings;
    PollFds ring_owners;
    PollFds followers;
    Bytes wrapped; /* a record that runs over the end of its ring */
} PerfEvents;

/* Close them even if this fails. The message says why this user can have none. */
bool perf_events_open(PerfEvents *events, int64_t period, Error *error);
void perf_events_close(PerfEvents *events);

/* Returns zero, or an errno. With a `tid` of zero it follows the programs that we start. */
int perf_events_follow(PerfEvents *events, pid_t tid);

/* A descriptor for perf_counter_read, or -1. */
int perf_counter_open(pid_t tid);

/* The thread's CPU time since then. It can be read after the thread's end. */
int64_t perf_counter_read(int counter);

/* Gives `sink` all records up to `until`, the oldest first. */
typedef void PerfSink(void *context, const PerfRecord *parsed);
void perf_events_drain(PerfEvents *events, int64_t until, PerfSink *sink, void *context);

/* Returns as soon as there is a record. */
void perf_events_wait(PerfEvents *events, int64_t timeout);

/* Closes the events of threads that have ended with all their heirs. */
void perf_events_sweep(PerfEvents *events);

/* For the files perf_*.c. `record` is whole. */
struct perf_event_header;
PerfRecord perf_record_parse(const struct perf_event_header *record);
