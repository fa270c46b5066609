#include "top/terminal_guard.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void keep_watch(int pipe, int terminal, const char *undo,
                                 const struct termios *modes, tcflag_t our_flags) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    prctl(PR_SET_NAME, "terminal guard"); /* so that `killall seam` misses it */
    char nothing = 0;
    struct termios now;
    if (read(pipe, &nothing, 1) == 0) {
        dprintf(terminal, "%s", undo);
        if (modes && tcgetattr(terminal, &now) == 0 && now.c_lflag == our_flags) {
            tcsetattr(terminal, TCSANOW, modes);
        }
    }
    _exit(0);
}

Guard guard_start(int terminal, const char *undo, const struct termios *modes) {
    int ends[2];
    struct termios ours;
    if (tcgetattr(terminal, &ours) != 0 || pipe2(ends, O_CLOEXEC) != 0) {
        return (Guard){0};
    }
    const pid_t pid = fork();
    if (pid == 0) {
        close(ends[1]);
        keep_watch(ends[0], terminal, undo, modes, ours.c_lflag);
    }
    close(ends[0]);
    if (pid < 0) {
        close(ends[1]);
        return (Guard){0};
    }
    return (Guard){.pid = pid, .pipe = ends[1]};
}

void guard_stop(Guard *guard) {
    if (guard->pid) {
        kill(guard->pid, SIGKILL);
        waitpid(guard->pid, NULL, 0);
        close(guard->pipe);
    }
    *guard = (Guard){0};
}
