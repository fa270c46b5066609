/* The time that tasks have spent in each of their stacks, in a period of a capture. */
#pragma once

#include "base/interner.h"
#include "wire/wire.h"

typedef struct TaskPlace {
    WireId thread;
    WireId stack;
    uint32_t is_running;
} TaskPlace;

/* Like a sample, it stands for the time up to `time`. */
typedef struct TaskTime {
    TaskPlace place;
    uint32_t samples;
    int64_t start;
    int64_t time;
    int64_t value;
} TaskTime;

/* A task that no other awaited, and that did not wake for half of the time up to then. */
typedef struct LongWait {
    WireId stack;
    int64_t length;
} LongWait;

/* Zeroed, it is empty. */
typedef struct TaskLog {
    ARRAY(TaskTime) times;
    ARRAY(LongWait) long_waits; /* that are over */
    Interner latest;            /* by TaskPlace, to the index of its last TaskTime plus one */
    int64_t first_time;         /* from when to when there have been tasks */
    int64_t last_time;
    /* The listings that came late because there were so many tasks, and the time that they cover.
     */
    int64_t late_count;
    int64_t late_time;
    size_t most_tasks;
} TaskLog;

/* Adds the `length` up to `now`. Times are merged more as the run goes on, so memory hardly grows.
 */
void task_log_add(TaskLog *log, TaskPlace place, int64_t now, int64_t length);

static inline bool task_log_is_long(const TaskLog *log, int64_t length) {
    return length > (log->last_time - log->first_time) / 2;
}

void task_log_free(TaskLog *log);
