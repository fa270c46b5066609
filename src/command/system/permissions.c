#include "system/permissions.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "system/proc_thread.h"

enum { HIGHEST_USABLE_PARANOIA = 2 };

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

/* A root that is refused lacks a capability, as a container's does. sudo would not help it. */
static bool is_root(void) {
    return geteuid() == 0;
}

static bool explain_paranoia(long level, Error *error) {
    return FAIL(error,
                "kernel.perf_event_paranoid is %ld. To allow perf events, %s: sudo sysctl "
                "kernel.perf_event_paranoid=%d",
                level, is_root() ? "run on the host" : "run Seam with sudo, or run",
                HIGHEST_USABLE_PARANOIA);
}

/* The setting gives EACCES, and a container's filter EPERM or ENOSYS. The filter comes first. */
bool permissions_explain_perf(int cause, Error *error) {
    const long level = permissions_read_setting("kernel/perf_event_paranoid");
    if (cause == EACCES && level > HIGHEST_USABLE_PARANOIA) {
        return explain_paranoia(level, error);
    }
    const bool is_refused = cause == EACCES || cause == EPERM || cause == ENOSYS;
    if (!is_refused || !has_filter()) {
        return FAIL(error, "perf_event_open: %s%s", strerror(cause),
                    cause == ENOSYS || cause == ENOENT ? ". This kernel has no perf events"
                    : is_refused                       ? ". A security module forbids it"
                                                       : "");
    }
    Error setting = {0};
    if (level > HIGHEST_USABLE_PARANOIA) {
        explain_paranoia(level, &setting);
    }
    return FAIL(error,
                "perf_event_open: %s. A seccomp filter forbids it. In Docker, add --cap-add "
                "PERFMON%s%s",
                strerror(cause), setting.message[0] ? ". Also, " : "", setting.message);
}

static int try_to_read(pid_t pid) {
    char byte = 0;
    return process_vm_readv(pid, &(struct iovec){&byte, 1}, 1, &(struct iovec){NULL, 1}, 1, 0) <
                       0 &&
                   errno != EFAULT
               ? errno
               : 0;
}

YamaScope permissions_yama_scope(void) {
    return (YamaScope)permissions_read_setting("kernel/yama/ptrace_scope");
}

static bool explain_yama(YamaScope scope, Error *error) {
    if (scope >= YAMA_NOBODY) {
        return FAIL(error,
                    "kernel.yama.ptrace_scope is %d, which forbids it even to root. Only a reboot "
                    "can lower it: first change the file in /etc/sysctl.d that sets it",
                    scope);
    }
    return FAIL(error,
                "kernel.yama.ptrace_scope is %d, which forbids it. %s: sudo sysctl "
                "kernel.yama.ptrace_scope=0",
                scope,
                is_root() ? "In Docker, add --cap-add SYS_PTRACE, or run on the host"
                          : "Run Seam with sudo, or run");
}

bool permissions_check_trace(pid_t pid, Error *error) {
    const int cause = try_to_read(pid);
    if (cause == 0 || cause == ESRCH) {
        return true;
    }
    if (try_to_read(getpid()) != 0) {
        return FAIL(error, "a seccomp filter forbids reading other processes. In Docker, add "
                           "--cap-add SYS_PTRACE");
    }
    const YamaScope scope = permissions_yama_scope();
    const char *cure = is_root() ? "In Docker, add --cap-add SYS_PTRACE" : "Run Seam with sudo";
    if (scope < YAMA_NOBODY && proc_status_number(pid, "Uid") != getuid()) {
        return FAIL(error, "permission denied: it belongs to another user. %s%s", cure,
                    scope == YAMA_OFF ? ", or run Seam as that user" : "");
    }
    if (scope != YAMA_OFF) {
        return explain_yama(scope, error);
    }
    return FAIL(error, "permission denied: it has privileges, or has asked not to be inspected. %s",
                cure);
}
