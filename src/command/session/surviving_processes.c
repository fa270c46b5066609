#include "session/surviving_processes.h"

#include <unistd.h>

#include "base/clock.h"
#include "system/proc_thread.h"
#include "system/running_process.h"

/*
 * A pid alone proves nothing: it may have been reused, or come from another pid namespace. Seam's
 * own helpers are the only other processes that are sure to start along with the command.
 */
static bool is_running(const WireThread *thread, int64_t start) {
    const pid_t own = getpid();
    return process_started_between(thread->pid, start, thread->time) && thread->pid != own &&
           (own == 1 || proc_status_number(thread->pid, "PPid") != own);
}

/* Helpers, such as those of Python's multiprocessing, end as soon as they see the command gone. */
static bool outlasts(const WireThread *thread, int64_t start, int64_t deadline) {
    enum { PAUSE_MICROSECONDS = 5000 };
    while (is_running(thread, start)) {
        if (clock_now(CLOCK_MONOTONIC) > deadline) {
            return true;
        }
        usleep(PAUSE_MICROSECONDS);
    }
    return false;
}

void surviving_processes_warn(Capture *capture, int64_t start) {
    const int64_t deadline = clock_now(CLOCK_MONOTONIC) + 150 * MILLISECOND;
    Interner ended = {0};
    ARRAY_EACH(remainder, &capture->processes.remainders) {
        if (!remainder->before_exec) {
            interner_add(&ended, &remainder->thread, sizeof remainder->thread);
        }
    }
    INTERNER_EACH(id, &capture->processes.threads) {
        const WireThread *thread =
            &((RawThread *)interner_at(&capture->processes.threads, id))->wire;
        if (thread->origin != WIRE_BY_THREAD &&
            !interner_find(&ended, &thread->id, sizeof thread->id) &&
            outlasts(thread, start, deadline)) {
            capture_warn(
                capture,
                "Process %d was still running when the command ended, and the profile stops there.",
                thread->pid);
        }
    }
    interner_free(&ended);
}
