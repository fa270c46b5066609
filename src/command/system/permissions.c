#include "system/permissions.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "system/proc_thread.h"

long permissions_read_setting(const char *name) {
    enum { LONGEST = 64 };
    OWNED_STRING path = memory_format("/proc/sys/%s", name);
    Bytes text = {0};
    Error ignored;
    const long value = file_read(path, LONGEST, &text, &ignored) ? strtol(text.items, NULL, 10) : 0;
    ARRAY_FREE(&text);
    return value;
}

static bool has_filter(void) {
    return proc_status_number(getpid(), "Seccomp:") != 0;
}

/* The setting gives EACCES, and a container's filter EPERM or ENOSYS. */
bool permissions_explain_perf(int cause, Error *error) {
    enum { HIGHEST_USABLE = 2 };
    const long level = permissions_read_setting("kernel/perf_event_paranoid");
    if (cause == EACCES && level > HIGHEST_USABLE) {
        return FAIL(error,
                    "kernel.perf_event_paranoid is %ld. To allow perf events, run: sudo sysctl "
                    "kernel.perf_event_paranoid=%d",
                    level, HIGHEST_USABLE);
    }
    const bool is_refused = cause == EACCES || cause == EPERM || cause == ENOSYS;
    return FAIL(error, "perf_event_open: %s%s", strerror(cause),
                is_refused && has_filter()
                    ? ". A seccomp filter forbids it. In Docker, add --cap-add PERFMON"
                : cause == ENOSYS || cause == ENOENT ? ". This kernel has no perf events"
                : is_refused                         ? ". A security module forbids it"
                                                     : "");
}

static int try_to_read(pid_t pid) {
    char byte = 0;
    return process_vm_readv(pid, &(struct iovec){&byte, 1}, 1, &(struct iovec){NULL, 1}, 1, 0) <
                       0 &&
                   errno != EFAULT
               ? errno
               : 0;
}

bool permissions_check_trace(pid_t pid, Error *error) {
    const int cause = try_to_read(pid);
    const long scope = permissions_read_setting("kernel/yama/ptrace_scope");
    if (cause == 0 || cause == ESRCH) {
        return true;
    }
    if (try_to_read(getpid()) != 0) {
        return FAIL(error, "a seccomp filter forbids reading other processes. In Docker, add "
                           "--cap-add SYS_PTRACE");
    }
    if (proc_status_number(pid, "Uid") != getuid()) {
        return FAIL(error, "permission denied: it belongs to another user. Run Seam as that user, "
                           "or with sudo");
    }
    if (scope > 0) {
        return FAIL(
            error,
            "kernel.yama.ptrace_scope is %ld, which forbids it. Run Seam with sudo, or run: "
            "sudo sysctl kernel.yama.ptrace_scope=0",
            scope);
    }
    return FAIL(error, "permission denied: it has privileges, or has asked not to be inspected");
}
