#include "system/system_load.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include "base/span.h"

/* The line is such as "0.20 0.18 0.12 3/80 11206", where 3 threads are runnable. */
static uint64_t count_runnable(void) {
    char text[128];
    const int fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return 0;
    }
    const ssize_t size = read(fd, text, sizeof text);
    close(fd);
    Span line = {text, text + (size > 0 ? size : 0)};
    Span before_slash = span_take_until(&line, '/');
    Span word = span_take_last_word(&before_slash);
    uint64_t count = 0;
    span_take_unsigned(&word, &count);
    return count;
}

bool system_load_is_over_capacity(void) {
    cpu_set_t processors;
    return sched_getaffinity(0, sizeof processors, &processors) == 0 &&
           count_runnable() > (uint64_t)CPU_COUNT(&processors);
}
