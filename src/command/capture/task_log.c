#include "capture/task_log.h"

#include "base/clock.h"

void task_log_add(TaskLog *log, TaskPlace place, int64_t now, int64_t length) {
    enum { SHORTEST = 20 * MILLISECOND, PARTS_OF_AGE = 100 };
    log->first_time = log->first_time ? log->first_time : now - length;
    log->last_time = now;
    log->latest.value_size = sizeof(size_t);
    size_t *latest = interner_put(&log->latest, &place, sizeof place);
    if (!*latest || now - log->times.items[*latest - 1].start >
                        SHORTEST + (now - log->first_time) / PARTS_OF_AGE) {
        ARRAY_PUSH(&log->times, (TaskTime){.place = place, .start = now});
        *latest = log->times.count;
    }
    TaskTime *sum = &log->times.items[*latest - 1];
    sum->time = now;
    sum->value += length;
    sum->samples += sum->samples < UINT32_MAX;
}

void task_log_free(TaskLog *log) {
    ARRAY_FREE(&log->times);
    ARRAY_FREE(&log->long_waits);
    interner_free(&log->latest);
}
