/*
 * Runs its arguments as a kernel would whose settings are those in /proc/sys/kernel, which a test
 * has covered with files of its own. A seccomp filter brings each call that depends on them here.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "program.h"

enum { HIGHEST_USABLE_PARANOIA = 2, YAMA_DESCENDANTS = 1 };

/* The number after `label` at the start of a line, or zero. */
static long number_in(const char *path, const char *label) {
    FILE *file = fopen(path, "re");
    char line[256];
    long number = 0;
    while (file && !number && fgets(line, sizeof line, file)) {
        number = strncmp(line, label, strlen(label)) ? 0 : strtol(line + strlen(label), NULL, 10);
    }
    if (file) {
        fclose(file);
    }
    return number;
}

static long status_of(long tid, const char *label) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/status", tid);
    return number_in(path, label);
}

static bool yama_allows(long caller, long target) {
    const long scope = number_in("/proc/sys/kernel/yama/ptrace_scope", "");
    caller = status_of(caller, "Tgid:");
    target = status_of(target, "Tgid:");
    while (scope == YAMA_DESCENDANTS && target != caller && status_of(target, "PPid:")) {
        target = status_of(target, "PPid:");
    }
    return scope == 0 || target == 0 || target == caller;
}

static int error_for(const struct seccomp_notif *call) {
    if (call->data.nr == SYS_perf_event_open) {
        const long level = number_in("/proc/sys/kernel/perf_event_paranoid", "");
        return level > HIGHEST_USABLE_PARANOIA ? EACCES : 0;
    }
    return yama_allows(call->pid, (pid_t)call->data.args[call->data.nr == SYS_ptrace]) ? 0 : EPERM;
}

/* A caller that has been killed meanwhile needs no answer. */
static void answer(int listener) {
    struct seccomp_notif call = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) == 0) {
        const int error = error_for(&call);
        struct seccomp_notif_resp response = {
            .id = call.id, .error = -error, .flags = error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
    }
}

/* It leaves PTRACE_ATTACH alone, which LeakSanitizer needs and Seam does not use. */
static int install_filter(void) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 4, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PTRACE_SEIZE, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {.len = sizeof filter / sizeof *filter, .filter = filter};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                        &program);
}

int main(int argc, char **argv) {
    const int listener = install_filter();
    CHECK(argc > 1 && listener >= 0);
    const pid_t child = fork();
    if (child == 0) {
        return execvp(argv[1], argv + 1);
    }
    struct pollfd events[] = {{.fd = (int)syscall(SYS_pidfd_open, child, 0), .events = POLLIN},
                              {.fd = listener, .events = POLLIN}};
    CHECK(events[0].fd >= 0);
    while (poll(events, 2, -1) > 0 && !events[0].revents) {
        answer(listener);
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}
