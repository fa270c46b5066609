/*
 * What Seam uses of glibc after 2.28. `make dist` includes this first in every file, and no other
 * build does.
 */
#pragma once

#include <features.h>

#if __GLIBC_PREREQ(2, 29)
#error "This is not glibc 2.28. Run scripts/dist/prepare."
#endif

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The recorder refers to this weakly, and gets it where the machine's glibc has it. */
struct dl_find_object {
    unsigned long long dlfo_flags;
    void *dlfo_map_start;
    void *dlfo_map_end;
    struct link_map *dlfo_link_map;
    void *dlfo_eh_frame;
    unsigned long long reserved[7];
};
__attribute__((weak)) int _dl_find_object(void *address, struct dl_find_object *result);

/* The recorder defines this. */
int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags);

static inline pid_t gettid(void) {
    return (pid_t)syscall(SYS_gettid);
}

static inline int tgkill(pid_t process, pid_t thread, int number) {
    return (int)syscall(SYS_tgkill, process, thread, number);
}

static inline const char *sigabbrev_np(int number) {
    /* clang-format off */
    static const char *const names[] = {
        0, "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV",
        "USR2", "PIPE", "ALRM", "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU",
        "URG", "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "POLL", "PWR", "SYS"};
    /* clang-format on */
    return (size_t)number < sizeof names / sizeof *names ? names[number] : 0;
}

/* The older waits take the time of day, so setting the date during one changes its length. */
static inline struct timespec backport_time_of_day(clockid_t clock, const struct timespec *time) {
    const long long second = 1000000000;
    struct timespec now;
    struct timespec today;
    clock_gettime(clock, &now);
    clock_gettime(CLOCK_REALTIME, &today);
    const long long nanoseconds = time->tv_nsec - now.tv_nsec + today.tv_nsec + second;
    return (struct timespec){time->tv_sec - now.tv_sec + today.tv_sec + nanoseconds / second - 1,
                             nanoseconds % second};
}

static inline int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                         clockid_t clock, const struct timespec *deadline) {
    const struct timespec time_of_day = backport_time_of_day(clock, deadline);
    return pthread_cond_timedwait(condition, mutex, &time_of_day);
}

static inline int pthread_clockjoin_np(pthread_t thread, void **result, clockid_t clock,
                                       const struct timespec *deadline) {
    const struct timespec time_of_day = backport_time_of_day(clock, deadline);
    return pthread_timedjoin_np(thread, result, &time_of_day);
}
