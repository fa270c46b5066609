#include "record/timers.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "syscall/perf_timer.h"
#include "syscall/syscall.h"

/*
 * The calling thread's clocks CPUCLOCK_PROF and CPUCLOCK_VIRT, as the kernel's posix-timers_types.h
 * encodes them. Each scheduler tick adds a jiffy to the first, and to the second if it found the
 * thread in user space.
 */
enum { CLOCK_USER_AND_SYSTEM = -4, CLOCK_USER = -3 };

enum {
    POSIX_INTERVAL = 500000, /* below any jiffy, so that every scheduler tick fires it */
    POSIX_COOKIE = 0x5ea3c10c,
    PERF_PAGE_SIZE = 1, /* the kernel rounds it up to the one page that holds no samples */
};

/* A filter that the program has installed since may kill it for an unusual system call. */
static bool is_newly_sandboxed(void) {
    static _Atomic long first_mode = -1;
    const long mode = SYSCALL(prctl, PR_GET_SECCOMP);
    first_mode = first_mode < 0 ? mode : first_mode;
    return mode != first_mode;
}

/*
 * A mapping outlives an exec if another process shares the memory, and the new program would die of
 * the next tick. Linux before 5.13 refuses the flag that prevents this.
 */
static int open_perf(int64_t period, bool ends_at_exec) {
    struct perf_event_attr attributes = perf_timer_attributes(period);
    attributes.remove_on_exec = ends_at_exec;
    return (int)SYSCALL(perf_event_open, (long)&attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static void *start_perf(pid_t tid, int64_t period) {
    if (is_newly_sandboxed()) {
        return NULL;
    }
    int fd = open_perf(period, true);
    fd = fd == -EINVAL ? open_perf(period, false) : fd;
    if (fd < 0) {
        return NULL;
    }
    const struct f_owner_ex owner = {.type = F_OWNER_TID, .pid = tid};
    void *page = NULL;
    if (SYSCALL(fcntl, fd, F_SETSIG, TICK_SIGNAL) == 0 &&
        SYSCALL(fcntl, fd, F_SETOWN_EX, (long)&owner) == 0 &&
        SYSCALL(fcntl, fd, F_SETFL, O_ASYNC) == 0) {
        page = sys_map(PERF_PAGE_SIZE, PROT_READ, MAP_SHARED, fd);
    }
    SYSCALL(close, fd);
    return page;
}

static bool start_posix(pid_t tid, int *id) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TICK_SIGNAL,
                             .sigev_value.sival_int = POSIX_COOKIE};
    event._sigev_un._tid = tid;
    if (SYSCALL(timer_create, CLOCK_USER_AND_SYSTEM, (long)&event, (long)id) != 0) {
        return false;
    }
    const struct itimerspec times = {.it_interval.tv_nsec = POSIX_INTERVAL,
                                     .it_value.tv_nsec = POSIX_INTERVAL};
    SYSCALL(timer_settime, *id, 0, (long)&times, 0);
    return true;
}

WireTimer timers_start(Timers *timers, WireTimer first_choice, int64_t period) {
    const pid_t tid = (pid_t)SYSCALL(gettid, 0);
    *timers = (Timers){0};
    timers_read_tick(timers);
    timers->has_posix = start_posix(tid, &timers->posix_id);
    /* Where there is no room for a POSIX timer's signal, there is none for perf's either. */
    timers->perf_page =
        timers->has_posix && first_choice == WIRE_TIMER_PERF ? start_perf(tid, period) : NULL;
    if (timers->perf_page) {
        return WIRE_TIMER_PERF;
    }
    return timers->has_posix ? WIRE_TIMER_POSIX : WIRE_TIMER_NONE;
}

unsigned timers_discard_ticks(void) {
    const SignalBits tick = signal_bit(TICK_SIGNAL);
    unsigned count = 0;
    siginfo_t info;
    siginfo_t cancellation = {0};
    while (SYSCALL(rt_sigtimedwait, (long)&tick, (long)&info, (long)&(struct timespec){0},
                   sizeof tick) > 0) {
        if (timers_sender(&info) == WIRE_TIMER_NONE) {
            cancellation = info;
        } else {
            count++;
        }
    }
    if (cancellation.si_signo) {
        sys_resend(&cancellation);
    }
    return count;
}

void timers_stop_perf(Timers *timers) {
    if (timers->perf_page) {
        sys_free(timers->perf_page, PERF_PAGE_SIZE);
        timers->perf_page = NULL;
        timers_discard_ticks();
    }
}

void timers_stop(Timers *timers) {
    if (timers->has_posix) {
        SYSCALL(timer_delete, timers->posix_id);
        timers->has_posix = false;
    }
    timers_stop_perf(timers);
}

bool timers_restart_perf(Timers *timers, int64_t period) {
    /* The new one first: a thread's only perf event is dearer to make and to free. */
    void *page = start_perf((pid_t)SYSCALL(gettid, 0), period);
    timers_stop_perf(timers);
    timers->perf_page = page;
    return page != NULL;
}

WireTimer timers_sender(const siginfo_t *info) {
    if (info->si_code == SI_TIMER && info->si_value.sival_int == POSIX_COOKIE) {
        return WIRE_TIMER_POSIX;
    }
    return info->si_code == POLL_IN ? WIRE_TIMER_PERF : WIRE_TIMER_NONE;
}

Tick timers_read_tick(Timers *timers) {
    const int64_t user_time = sys_clock(CLOCK_USER);
    const int64_t system_time = sys_clock(CLOCK_USER_AND_SYSTEM) - user_time;
    const int64_t user = user_time - timers->user_time;
    const int64_t system = system_time - timers->system_time;
    timers->user_time = user_time;
    timers->system_time = system_time;
    return (Tick){.charged = user + system, .in_kernel = system > user};
}

int64_t timers_jiffy(void) {
    struct timespec resolution = {0};
    SYSCALL(clock_getres, CLOCK_MONOTONIC_COARSE, (long)&resolution);
    return resolution.tv_nsec;
}
