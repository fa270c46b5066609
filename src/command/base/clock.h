/* Times as nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline int64_t clock_nanoseconds(struct timespec time) {
    return time.tv_sec * SECOND + time.tv_nsec;
}

static inline int64_t clock_now(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return clock_nanoseconds(now);
}
