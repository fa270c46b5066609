#include "collect/witness.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void answer_until_closed(int socket) {
    /* `pkill seam` has to miss us, or its signal would seem to have reached the group. */
    prctl(PR_SET_NAME, "witness");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    for (int number = 0; read(socket, &number, sizeof number) > 0;) {
        sigset_t set;
        sigemptyset(&set);
        sigaddset(&set, number);
        const bool saw = sigtimedwait(&set, NULL, &(struct timespec){0}) == number;
        send(socket, &saw, sizeof saw, MSG_NOSIGNAL);
    }
    _exit(0);
}

Witness witness_start(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return (Witness){.socket = -1};
    }
    const pid_t pid = fork();
    close(ends[pid != 0]);
    if (pid == 0) {
        answer_until_closed(ends[1]);
    }
    return (Witness){.pid = pid, .socket = ends[0]};
}

bool witness_saw(const Witness *witness, int number) {
    bool saw = false;
    return send(witness->socket, &number, sizeof number, MSG_NOSIGNAL) > 0 &&
           read(witness->socket, &saw, sizeof saw) > 0 && saw;
}

void witness_stop(Witness *witness) {
    if (witness->socket >= 0) {
        close(witness->socket);
    }
    if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0) {
        waitpid(witness->pid, NULL, 0);
    }
    *witness = (Witness){.socket = -1};
}
