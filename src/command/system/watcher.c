#include "system/watcher.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void wait_for_parent(const char *name, int pipe) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    prctl(PR_SET_NAME, name);
    while (read(pipe, &(char){0}, 1) > 0) {
    }
}

Watcher watcher_start(const char *name, void (*clean_up)(const void *context),
                      const void *context) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return (Watcher){0};
    }
    const pid_t pid = fork();
    if (pid == 0) {
        close(ends[1]);
        wait_for_parent(name, ends[0]);
        clean_up(context);
        _exit(EXIT_SUCCESS);
    }
    close(ends[0]);
    if (pid < 0) {
        close(ends[1]);
        return (Watcher){0};
    }
    return (Watcher){.pid = pid, .pipe = ends[1]};
}

void watcher_stop(Watcher *watcher) {
    if (watcher->pid) {
        kill(watcher->pid, SIGKILL);
        waitpid(watcher->pid, NULL, 0);
        close(watcher->pipe);
    }
    *watcher = (Watcher){0};
}
