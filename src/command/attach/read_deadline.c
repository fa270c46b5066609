#include "attach/read_deadline.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "attach/thread_stops.h"

#define PROMPT (500 * MICROSECOND)
#define SHORTEST_SLICE (100 * MICROSECOND)

enum { JUDGED_READS = 200, TOLERATED_LATE = JUDGED_READS / 5, TOLERATED_UNREADABLE = 2 };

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

enum { HIGH_PRIORITY = -15, RESET_ON_FORK = 1 };

static bool set_scheduling(Scheduling scheduling) {
    scheduling.size = sizeof scheduling;
    scheduling.flags = RESET_ON_FORK;
    return syscall(SYS_sched_setattr, 0, &scheduling, 0) == 0;
}

/*
 * Only a real-time thread goes before those of other sessions and control groups, and containers
 * often forbid that. A low nice value needs root or RLIMIT_NICE too. From Linux 6.12 on, anyone's
 * thread goes first if it wakes with a shorter slice. Our later threads and children get none.
 */
void read_deadline_ask_to_go_first(ReadDeadline *read_deadline) {
    Scheduling own = {0};
    if (read_deadline->has_asked || syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) != 0 ||
        own.policy != SCHED_OTHER) {
        return;
    }
    read_deadline->has_asked = true;
    /* One who has run Seam under nice(1) has had a reason. */
    read_deadline->is_raised =
        own.nice == 0 &&
        (set_scheduling((Scheduling){.policy = SCHED_RR, .priority = 1}) ||
         set_scheduling((Scheduling){.nice = HIGH_PRIORITY, .runtime = SHORTEST_SLICE}));
    if (!read_deadline->is_raised) {
        set_scheduling((Scheduling){.nice = own.nice, .runtime = SHORTEST_SLICE});
    }
}

void read_deadline_end(ReadDeadline *read_deadline) {
    if (read_deadline->is_raised) {
        set_scheduling((Scheduling){.policy = SCHED_OTHER});
        read_deadline->is_raised = false;
    }
}

/* Returns false if that is no cure: they are ruled out, or have been tried. */
static bool ask_for_stops(ReadDeadline *read_deadline) {
    const bool is_new =
        read_deadline->may_stop && !read_deadline->wants_stops && thread_stops_are_possible();
    read_deadline->wants_stops |= is_new;
    return is_new;
}

void read_deadline_note_result(ReadDeadline *read_deadline, bool is_readable) {
    read_deadline->result_count++;
    read_deadline->unreadable_count += !is_readable;
    if (read_deadline->unreadable_count >
        TOLERATED_UNREADABLE + read_deadline->result_count / JUDGED_READS) {
        ask_for_stops(read_deadline);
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
        if (read_deadline->late_count > TOLERATED_LATE && !ask_for_stops(read_deadline)) {
            capture_warn(capture,
                         "The machine was busy, so script frames were read late. Functions "
                         "whose calls take under a few milliseconds may have wrong shares. Run "
                         "Seam with sudo, which gives it a higher priority, or without --timer "
                         "perf, so that it may stop threads.");
        }
        read_deadline->read_count = read_deadline->late_count = 0;
    }
    return true;
}
