#include "session/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/memory.h"
#include "capture/shared_memory.h"
#include "system/running_process.h"

static Child *_Atomic running;

/*
 * All that can be blocked, but for our own faults. If the program has another terminal, the signals
 * of ours are not for it.
 */
static sigset_t watched_signals(const Launch *launch) {
    static const int own[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    static const int of_terminal[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGWINCH};
    sigset_t set;
    sigfillset(&set);
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        sigdelset(&set, own[i]);
    }
    for (size_t i = 0; launch->terminal && i < COUNT_OF(of_terminal); i++) {
        sigdelset(&set, of_terminal[i]);
    }
    return set;
}

/* LD_PRELOAD has no way to quote its separators, so a path that has one goes through a link. */
static bool link_library(Child *child, const Launch *launch, Error *error) {
    if (!launch->library || !strpbrk(launch->library, " :$")) {
        return true;
    }
    OWNED_STRING link = memory_format("%s" SHARED_MEMORY_LINK_ENDING, launch->recording);
    if (symlink(launch->library, link) != 0) {
        return FAIL(error, "cannot make %s: %s", link, strerror(errno));
    }
    child->library_link = memory_format("%s", link);
    return true;
}

/* As preload/environment.h describes. */
static void append_variables(const char *recording, const char *library) {
    const char *others = getenv("LD_PRELOAD");
    ARRAY(char *) entries = {0};
    for (char **entry = environ; *entry; entry++) {
        ARRAY_PUSH(&entries, *entry);
    }
    ARRAY_PUSH(&entries, memory_format(WIRE_VARIABLE "=%s", recording));
    ARRAY_PUSH(&entries, memory_format("LD_PRELOAD=%s:%s", library, others ? others : ""));
    ARRAY_PUSH(&entries, NULL);
    environ = entries.items;
}

/* systemd says by these which process its sockets and its watchdog are for. */
static void take_over_pid_variables(void) {
    static const char *const names[] = {"LISTEN_PID", "WATCHDOG_PID", "SYSTEMD_EXEC_PID"};
    OWNED_STRING parent = memory_format("%d", getppid());
    OWNED_STRING own = memory_format("%d", getpid());
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        if (value && strcmp(value, parent) == 0) {
            setenv(names[i], own, true);
        }
    }
}

/* In the child. Returns only if exec fails. */
static void become_program(const Child *child, const Launch *launch) {
    /* A shell has put our path in $_, where it would have put the program's. */
    const char *underscore = getenv("_");
    if (underscore && strcmp(basename(underscore), program_invocation_short_name) == 0) {
        setenv("_", launch->path, true);
    }
    take_over_pid_variables();
    if (launch->library) {
        append_variables(launch->recording,
                         child->library_link ? child->library_link : launch->library);
    }
    if (launch->is_silent) {
        const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
            dup2(nowhere, fd);
        }
    }
    for (int fd = STDIN_FILENO; launch->terminal && fd <= STDERR_FILENO; fd++) {
        if (isatty(fd)) {
            dup2(launch->terminal, fd);
        }
    }
    sigaction(SIGCHLD, &child->child_action, NULL);
    sigprocmask(SIG_SETMASK, &child->mask, NULL);
    execvp(launch->path, launch->command); /* which gives a script without "#!" to sh */
}

/* Returns zero, or the errno of the fork or exec. */
static int spawn(Child *child, const Launch *launch) {
    int report[2];
    int cause = 0;
    if (pipe2(report, O_CLOEXEC) != 0) {
        return errno;
    }
    child->pid = fork();
    if (child->pid == 0) {
        become_program(child, launch);
        cause = errno;
        _exit(write(report[1], &cause, sizeof cause) > 0 ? EXIT_FAILURE : 2);
    }
    cause = child->pid < 0 ? errno : 0;
    close(report[1]);
    if (child->pid > 0 && read(report[0], &cause, sizeof cause) > 0) {
        waitpid(child->pid, NULL, 0);
    }
    close(report[0]);
    return cause;
}

bool child_start(Child *child, const Launch *launch, Error *error) {
    *child = (Child){.probe.socket = -1, .watched = watched_signals(launch)};
    if (!link_library(child, launch, error)) {
        return false;
    }
    sigprocmask(SIG_BLOCK, &child->watched, &child->mask);
    /* If it came to us ignored, the child's status would be thrown away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child->child_action);
    child->probe = signal_probe_start();
    const int cause = spawn(child, launch);
    if (cause == 0) {
        running = launch->terminal ? NULL : child;
        return true;
    }
    child_release(child);
    /* The file itself was there a moment ago. */
    return FAIL(error, "cannot run %s: %s", launch->command[0],
                cause == ENOENT ? "its interpreter is missing" : strerror(cause));
}

/* Not if it tells of our own children, writes or limits, or if the child has had it or sent it. */
static bool is_for_child(const Child *child, const siginfo_t *info) {
    const int number = info->si_signo;
    const pid_t sender = info->si_code <= SI_USER ? info->si_pid : -1;
    if ((number == SIGCHLD && sender < 0) || (number == SIGXCPU && sender < 0) ||
        sender == getpid() || (number == SIGCONT && sender == child->probe.pid)) {
        return false;
    }
    const bool reached_child =
        signal_probe_saw(&child->probe, number) && getpgid(child->pid) == getpgrp();
    return !reached_child && sender != child->pid;
}

static void forward(const Child *child, const siginfo_t *info) {
    if (info->si_code == SI_QUEUE) {
        sigqueue(child->pid, info->si_signo, info->si_value);
    } else {
        kill(child->pid, info->si_signo);
    }
}

static bool is_foreground_job(void) {
    const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const bool is_foreground = terminal >= 0 && tcgetpgrp(terminal) == getpgrp();
    if (terminal >= 0) {
        close(terminal);
    }
    return is_foreground;
}

/* Returns whether the child has ended. Away from a terminal, SIGSTOP is no part of job control. */
static bool take_status(Child *child) {
    const int flags = sigismember(&child->watched, SIGTSTP) ? WUNTRACED | WCONTINUED : 0;
    if (child->is_traced ||
        wait4(child->pid, &child->status, WNOHANG | flags, &child->usage) != child->pid) {
        return false;
    }
    const int stop = WIFSTOPPED(child->status) ? WSTOPSIG(child->status) : 0;
    child->stop_signal = stop != SIGSTOP || is_foreground_job() ? stop : 0;
    return WIFEXITED(child->status) || WIFSIGNALED(child->status);
}

/* A shell takes the terminal back only when the process that it started stops. */
static void stop_too(Child *child) {
    sigset_t stop;
    sigset_t before;
    sigemptyset(&stop);
    sigaddset(&stop, child->stop_signal);
    signal_probe_watch(&child->probe, child->pid);
    raise(child->stop_signal);
    sigprocmask(SIG_UNBLOCK, &stop, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
    signal_probe_watch(&child->probe, 0);
    child->stop_signal = 0;
}

bool child_wait(Child *child, int64_t timeout) {
    siginfo_t info;
    if (child->stop_signal && take_status(child)) {
        return true;
    }
    if (child->stop_signal) {
        stop_too(child);
    }
    if (sigtimedwait(&child->watched, &info, &(struct timespec){.tv_nsec = timeout}) > 0 &&
        is_for_child(child, &info)) {
        forward(child, &info);
    }
    return take_status(child);
}

void child_await_running(void) {
    Child *child = running;
    siginfo_t info;
    /*
     * It is no child of ours once another thread has reaped it, or in a fork of this process. And
     * child_wait does not see the end of one that was last marked as traced.
     */
    while (child && waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           (!info.si_pid || info.si_code == CLD_TRAPPED) && !child_wait(child, SECOND / 10)) {
    }
}

/* All are listed first, since a parent's death would hide its children. */
void child_signal_all(const Child *child, int number) {
    Pids pids = process_descendants(child->pid);
    ARRAY_EACH(pid, &pids) {
        if (*pid > 0) {
            kill(*pid, number);
        }
    }
    ARRAY_FREE(&pids);
}

void child_release(Child *child) {
    running = NULL;
    signal_probe_stop(&child->probe);
    /* Whatever is pending was meant for the child. */
    while (sigtimedwait(&child->watched, NULL, &(struct timespec){0}) > 0) {
    }
    sigaction(SIGCHLD, &child->child_action, NULL);
    sigprocmask(SIG_SETMASK, &child->mask, NULL);
    free(child->library_link);
    child->library_link = NULL;
}
