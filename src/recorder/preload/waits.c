/* Wrappers of the calls that reap a child. Only its parent can learn what its exit has cost. */
#include <sys/resource.h>
#include <sys/wait.h>

#include "preload/preload.h"
#include "preload/real_functions.h"
#include "record/process.h"

static pid_t reap(pid_t pid, int *status, int options, struct rusage *usage) {
    int own_status = 0;
    struct rusage own_usage;
    status = status ? status : &own_status;
    usage = usage ? usage : &own_usage;
    const pid_t child = next()->wait4(pid, status, options, usage);
    if (child > 0 && WIFEXITED(*status)) {
        process_note_reaping(child, usage);
    }
    return child;
}

WRAPPER pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage) {
    return reap(pid, status, options, usage);
}

WRAPPER pid_t wait3(int *status, int options, struct rusage *usage) {
    return FOREIGN_OR(reap(-1, status, options, usage), wait3, status, options, usage);
}

WRAPPER pid_t waitpid(pid_t pid, int *status, int options) {
    return FOREIGN_OR(reap(pid, status, options, NULL), waitpid, pid, status, options);
}

WRAPPER pid_t wait(int *status) {
    return FOREIGN_OR(reap(-1, status, 0, NULL), wait, status);
}
