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

/*
 * From Linux 6.12 on, a thread that wakes with a shorter slice goes first. So does one of a higher
 * priority, which needs root or RLIMIT_NICE. Our later threads and children get neither.
 */
void read_deadline_ask_to_go_first(ReadDeadline *read_deadline) {
    enum { HIGH_PRIORITY = -15, RESET_ON_FORK = 1 };
    Scheduling own = {0};
    if (read_deadline->has_asked || syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) != 0 ||
        own.policy != SCHED_OTHER) {
        return;
    }
    read_deadline->has_asked = true;
    own.runtime = SHORTEST_SLICE;
    own.flags |= RESET_ON_FORK;
    Scheduling raised = own;
    raised.nice = HIGH_PRIORITY;
    /* One who has run Seam under nice(1) has had a reason. */
    if (own.nice != 0 || syscall(SYS_sched_setattr, 0, &raised, 0) != 0) {
        syscall(SYS_sched_setattr, 0, &own, 0);
    }
}

bool read_deadline_allows(ReadDeadline *read_deadline, Capture *capture, int64_t time,
                          ProcThread *thread) {
    const int64_t delay = clock_now(CLOCK_MONOTONIC) - time;
    read_deadline_ask_to_go_first(read_deadline);
    if (delay >= READ_DEADLINE || !proc_thread_is_running(thread)) {
        return false;
    }
    read_deadline->late_count += delay > PROMPT;
    if (++read_deadline->read_count == JUDGED_READS) {
        if (read_deadline->late_count > TOLERATED_LATE) {
            capture_warn(capture,
                         "The machine was busy, so script frames were read late. Functions "
                         "whose calls take under a few milliseconds may have wrong shares. Run "
                         "Seam with sudo, which gives it a higher priority, or with --pid use "
                         "--timer ptrace.");
        }
        read_deadline->read_count = read_deadline->late_count = 0;
    }
    return true;
}
