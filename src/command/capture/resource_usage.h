/*
 * What the kernel says that the recorded processes have used. It is read from /proc and their CPU
 * clocks, so it does not depend on the recorder, and covers processes that nobody waits for.
 */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "capture/capture.h"
#include "system/resident_size.h"

typedef struct CpuTimes {
    int64_t user;
    int64_t system;
} CpuTimes;

typedef struct UsageReading {
    int64_t time;   /* CLOCK_MONOTONIC */
    int64_t clock;  /* the CPU time of the process's own threads */
    CpuTimes times; /* with that of the children that it has waited for */
} UsageReading;

typedef struct ProcessUsage {
    pid_t pid;
    pid_t parent;
    int64_t start_tick; /* since the boot; it tells this process from others of its pid */
    char name[WIRE_THREAD_NAME_SIZE];
    bool has_ended;
    bool is_orphan;     /* its parent is outside the recording, and so will not report its time */
    UsageReading first; /* where the period's figures start from */
    UsageReading last;
    int64_t anonymous_size; /* when its heap was last measured */
} ProcessUsage;

/* The most that any process has had. */
typedef struct LargestHeap {
    ResidentHeap size;
    pid_t pid;
    char name[WIRE_THREAD_NAME_SIZE];
} LargestHeap;

typedef struct Usage {
    ARRAY(ProcessUsage) processes; /* the command's comes first, and each after its parent */
    Interner latest_by_pid;        /* to an index of `processes`, plus one */
    uint32_t seen_processes;       /* of the capture's */
    int64_t start;
    int64_t next_poll;
    bool is_attached;
    bool is_final; /* the command's last reading is that of its end */
    bool wants_heap;
    LargestHeap heap;
} Usage;

/* `start` is the recording's. If `is_attached`, the process `pid` was running before then. */
void usage_init(Usage *usage, pid_t pid, int64_t start, bool is_attached, bool wants_heap);
void usage_free(Usage *usage);

/* Takes a reading of each process if one is due. */
void usage_poll(Usage *usage, const Capture *capture, int64_t now);

/* Takes readings that agree with each other, for the end of a period. */
void usage_read_all(Usage *usage, const Capture *capture);

/* Notes what the wait for the command has returned. */
void usage_end_command(Usage *usage, const struct rusage *ending);

/* Starts a new period from the last readings, and forgets the processes that have ended. */
void usage_begin_period(Usage *usage);

/* In this period. It lacks a child that ended without being waited for. */
CpuTimes usage_total(const Usage *usage);
