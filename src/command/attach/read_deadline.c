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

bool read_deadline_allows(ReadDeadline *read_deadline, Capture *capture, int64_t time,
                          ProcThread *thread) {
    const int64_t delay = clock_now(CLOCK_MONOTONIC) - time;
    if (!read_deadline->has_asked) {
        read_deadline->has_asked = true;
        ask_for_short_slice();
    }
    if (delay >= READ_DEADLINE || !proc_thread_is_running(thread)) {
        return false;
    }
    read_deadline->late_count += delay > PROMPT;
    if (++read_deadline->read_count == JUDGED_READS) {
        if (read_deadline->late_count > TOLERATED_LATE) {
            capture_warn(capture,
                         "The machine was busy, so script frames were read late. Functions "
                         "whose calls take under a few milliseconds may have wrong shares.");
        }
        read_deadline->read_count = read_deadline->late_count = 0;
    }
    return true;
}
