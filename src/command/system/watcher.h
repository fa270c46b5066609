/* An idle child process that cleans up if this one dies, even by SIGKILL. */
#pragma once

#include <sys/types.h>

typedef struct Watcher {
    pid_t pid; /* zero if there is none */
    int pipe;  /* an end that only our death closes */
} Watcher;

/*
 * `clean_up` would run in the child, with all signals blocked, on its copy of `context`. The child
 * has `name`, so that `killall seam` misses it.
 */
Watcher watcher_start(const char *name, void (*clean_up)(const void *context), const void *context);

/* Ends it without any clean-up. */
void watcher_stop(Watcher *watcher);
