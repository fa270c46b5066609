/*
 * Linked into the recorder in front of its handler. It logs the time of each call in the file that
 * SEAM_BENCH_TICKS names, which must hold zeros. Every process of the recording adds to that file.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/thread.h"

typedef struct TimedTick {
    uint32_t nanoseconds;
    uint32_t is_sample;
} TimedTick;

typedef struct TickLog {
    _Atomic uint64_t count;
    TimedTick ticks[];
} TickLog;

static TickLog *tick_log;
static size_t capacity;

/* The names that the linker's --wrap gives them. */
SignalHandler real_handler __asm__("__real_thread_handle_tick");
SignalHandler timed_handler __asm__("__wrap_thread_handle_tick");

__attribute__((constructor)) static void open_log(void) {
    const char *path = getenv("SEAM_BENCH_TICKS");
    const int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        abort();
    }
    tick_log = sys_map((size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
    capacity = ((size_t)status.st_size - sizeof *tick_log) / sizeof(TimedTick);
    close(fd);
}

/* Through libc, which needs no system call for it. */
static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

static long preemptions(void) {
    struct rusage usage = {0};
    SYSCALL(getrusage, RUSAGE_THREAD, (long)&usage);
    return usage.ru_nivcsw;
}

void timed_handler(int number, siginfo_t *info, void *context) {
    const Thread *thread = thread_current();
    const uint64_t samples_before = thread ? thread->sample_count : 0;
    const long preemptions_before = preemptions();
    const int64_t start = now();
    real_handler(number, info, context);
    const int64_t time = now() - start;
    /* A call that was preempted includes another thread's time. */
    if (tick_log && thread && preemptions() == preemptions_before) {
        const uint64_t index = tick_log->count++;
        if (index < capacity) {
            tick_log->ticks[index] =
                (TimedTick){(uint32_t)time, thread->sample_count != samples_before};
        }
    }
}
