#include "attach/read_deadline.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PROMPT (500 * MICROSECOND)
#define SHORTEST_SLICE (100 * MICROSECOND)

enum { JUDGED_READS = 200, TOLERATED_LATE = JUDGED_READS / 5 };

/* struct sched_attr, which older libcs do not declare. */
typedef struct Scheduling {
    uint32_t size;
    uint32_t policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime;
    uint64_t deadline;
    uint64_t period;
} Scheduling;

/* From Linux 6.12 on, a thread that wakes with a shorter slice goes first. It gets no more time. */
static void ask_for_short_slice(void) {
    Scheduling own = {0};
    if (syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) == 0 && own.policy == SCHED_OTHER) {
        own.runtime = SHORTEST_SLICE;
        syscall(SYS_sched_setattr, 0, &own, 0);
    }
}

bool lateness_allows(Lateness *lateness, Capture *capture, int64_t time, TaskFiles *thread) {
    const int64_t delay = clock_now(CLOCK_MONOTONIC) - time;
    if (!lateness->has_asked) {
        lateness->has_asked = true;
        ask_for_short_slice();
    }
    if (delay >= LATENESS_LIMIT || !task_is_running(thread)) {
        return false;
    }
    lateness->late_count += delay > PROMPT;
    if (++lateness->read_count == JUDGED_READS) {
        if (lateness->late_count > TOLERATED_LATE) {
            CAPTURE_WARN(capture,
                         "The machine was busy, so script frames were read late. Functions "
                         "whose calls take under a few milliseconds may have wrong shares.");
        }
        lateness->read_count = lateness->late_count = 0;
    }
    return true;
}
