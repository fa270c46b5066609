/* The records that say how processes start each other, and what watching them takes. No file stores
 * these records. */
#pragma once

#include <sys/resource.h>

#include "wire/wire.h"

/* A stack that other records refer to. Its frames follow, as a sample's do. It has no weight. */
typedef struct WireStack {
    WireId id;
    WireSample sample;
} WireStack;

typedef enum WireStart {
    WIRE_START_EXEC,   /* in the process `pid`, which after vfork is not that of `process` */
    WIRE_START_FAILED, /* the last such exec of that pid */
    WIRE_START_SPAWN   /* in a new process; its pid is zero if libc does not tell */
} WireStart;

/* Strings: the working directory, the program. */
typedef struct WireExec {
    int64_t time;
    WireId process; /* the caller's */
    WireId stack;
    int32_t pid;
    uint16_t start;
    uint16_t obstacle; /* the Obstacle (loader/loader.h) that keeps the recorder out */
} WireExec;

/* A process sends this as it exits, and its parent sends another when it reaps that process. */
typedef struct WireExit {
    int64_t time;
    int64_t cpu_time; /* so far, with that of the children that it has waited for */
    WireId thread;    /* that exits; zero in the parent's */
    int32_t pid;
    int32_t parent_pid;
} WireExit;

static inline int64_t wire_cpu_time(const struct rusage *usage) {
    return ((usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * INT64_C(1000000) +
            usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) *
           1000;
}

typedef struct WireWalkerThread {
    WireId id; /* the highest is the latest */
    WireId process;
    uint32_t is_running;
} WireWalkerThread;

/* Where a thread's own variables are. Only the wall clock needs it. */
typedef struct WireThreadPointer {
    WireId thread;
    uint64_t pointer;
    uint64_t walkers; /* the address of its process's WireWalkers */
} WireThreadPointer;
