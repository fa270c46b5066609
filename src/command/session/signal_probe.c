#include "session/signal_probe.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/proc_thread.h"

enum { WATCH_MILLISECONDS = 100 };

/* Either a signal to ask about, or else a process to watch. */
typedef struct Request {
    int number;
    pid_t watched;
} Request;

static void watch_until_next_request(int socket, pid_t parent, pid_t watched) {
    ProcThread files = proc_thread_of(watched, watched);
    while (poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, WATCH_MILLISECONDS) == 0) {
        if (!proc_thread_is_stopped(&files)) {
            kill(parent, SIGCONT);
        }
    }
    proc_thread_close(&files);
}

static _Noreturn void answer_until_closed(int socket, pid_t parent) {
    /* `pkill seam` has to miss us, or its signal would seem to have reached the group. */
    prctl(PR_SET_NAME, "signal probe");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    for (Request request; read(socket, &request, sizeof request) > 0;) {
        if (request.number) {
            sigset_t set;
            sigemptyset(&set);
            sigaddset(&set, request.number);
            const bool saw = sigtimedwait(&set, NULL, &(struct timespec){0}) == request.number;
            send(socket, &saw, sizeof saw, MSG_NOSIGNAL);
        } else if (request.watched) {
            watch_until_next_request(socket, parent, request.watched);
        }
    }
    _exit(0);
}

SignalProbe signal_probe_start(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return (SignalProbe){.socket = -1};
    }
    const pid_t parent = getpid();
    const pid_t pid = fork();
    close(ends[pid != 0]);
    if (pid == 0) {
        answer_until_closed(ends[1], parent);
    }
    return (SignalProbe){.pid = pid, .socket = ends[0]};
}

static bool ask(const SignalProbe *probe, int number) {
    bool saw = false;
    return send(probe->socket, &(Request){.number = number}, sizeof(Request), MSG_NOSIGNAL) > 0 &&
           read(probe->socket, &saw, sizeof saw) > 0 && saw;
}

bool signal_probe_saw(const SignalProbe *probe, int number) {
    /* The group may have been stopped, and only we continued. */
    siginfo_t stop = {0};
    if (probe->pid > 0 && waitid(P_PID, (id_t)probe->pid, &stop, WSTOPPED | WNOHANG) == 0 &&
        stop.si_pid) {
        kill(probe->pid, SIGCONT);
        ask(probe, SIGCONT);
    }
    return ask(probe, number);
}

void signal_probe_watch(const SignalProbe *probe, pid_t pid) {
    send(probe->socket, &(Request){.watched = pid}, sizeof(Request), MSG_NOSIGNAL);
}

void signal_probe_stop(SignalProbe *probe) {
    if (probe->socket >= 0) {
        close(probe->socket);
    }
    if (probe->pid > 0 && kill(probe->pid, SIGKILL) == 0) {
        waitpid(probe->pid, NULL, 0);
    }
    *probe = (SignalProbe){.socket = -1};
}
