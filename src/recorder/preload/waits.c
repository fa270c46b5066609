/* Wrappers of the calls that reap a child. Only its parent can learn what its exit has cost. */
#include <sys/resource.h>
#include <sys/wait.h>

#include "preload/preload.h"
#include "preload/real_functions.h"
#include "record/process.h"

typedef pid_t Wait(pid_t pid, int *status, int options, struct rusage *usage);

/* A thread can be cancelled in waitpid, but before glibc 2.31 not in wait4. This is libc's way. */
static pid_t wait_or_cancel(pid_t pid, int *status, int options, struct rusage *usage) {
    if (has_glibc("2.31")) {
        return next()->wait4(pid, status, options, usage);
    }
    int type = 0;
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type); /* NOLINT(cert-pos47-c) */
    const pid_t child = next()->wait4(pid, status, options, usage);
    pthread_setcanceltype(type, NULL);
    return child;
}

static pid_t reap(Wait *way, pid_t pid, int *status, int options, struct rusage *usage) {
    int own_status = 0;
    struct rusage own_usage;
    status = status ? status : &own_status;
    usage = usage ? usage : &own_usage;
    const pid_t child = way(pid, status, options, usage);
    if (child > 0 && WIFEXITED(*status)) {
        process_note_reaping(child, usage);
    }
    return child;
}

WRAPPER pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage) {
    return reap(next()->wait4, pid, status, options, usage);
}

WRAPPER pid_t wait3(int *status, int options, struct rusage *usage) {
    return FOREIGN_OR(reap(next()->wait4, -1, status, options, usage), wait3, status, options,
                      usage);
}

WRAPPER pid_t waitpid(pid_t pid, int *status, int options) {
    return FOREIGN_OR(reap(wait_or_cancel, pid, status, options, NULL), waitpid, pid, status,
                      options);
}

WRAPPER pid_t wait(int *status) {
    return FOREIGN_OR(reap(wait_or_cancel, -1, status, 0, NULL), wait, status);
}
