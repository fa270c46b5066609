#include "attach/cut_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>

#include "base/file.h"
#include "base/memory.h"

enum { ERESTARTNOHAND = 514, MEMORY_DEVICES = 1 /* /dev/zero and /dev/urandom */ };

bool cut_call_restart(TracedRegisters *registers) {
    const TracedCall call = arch_traced_call(registers);
    /* A descriptor is closed even then. */
    const bool restarts = call.number >= 0 && call.number != SYS_close && call.result == -EINTR;
    if (restarts) {
        arch_traced_set_result(registers, -ERESTARTNOHAND);
    }
    return restarts;
}

static bool is_blocking(pid_t tid, int fd) {
    OWNED_STRING path = memory_format("/proc/%d/fdinfo/%d", tid, fd);
    Bytes text = {0};
    Error ignored;
    const char *flags =
        file_read(path, SIZE_MAX, &text, &ignored) ? strstr(text.items, "flags:") : NULL;
    const bool blocks = flags && !(strtol(flags + strlen("flags:"), NULL, 8) & O_NONBLOCK);
    ARRAY_FREE(&text);
    return blocks;
}

/* Whether only a signal or an error makes it return early. A regular file heeds no signal. */
static bool moves_all(pid_t tid, const TracedCall *call, uint64_t flags) {
    const int fd = (int)call->arguments[0];
    OWNED_STRING path = memory_format("/proc/%d/fd/%d", tid, fd);
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode) || (flags & MSG_DONTWAIT)) {
        return false;
    }
    if (call->number == SYS_read) {
        return S_ISCHR(status.st_mode) && major(status.st_rdev) == MEMORY_DEVICES;
    }
    const bool waits_for_all = (flags & MSG_WAITALL) && !(flags & MSG_PEEK);
    return (call->number != SYS_recvfrom || waits_for_all) && is_blocking(tid, fd);
}

static bool read_object(pid_t tid, uint64_t address, void *object, size_t size) {
    return process_vm_readv(tid, &(struct iovec){object, size}, 1,
                            &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size;
}

/* What is left of the buffer that has the byte at `done`. It is empty past the last. */
static struct iovec find_rest(pid_t tid, uint64_t vector, uint64_t count, uint64_t done) {
    struct iovec buffers[IOV_MAX];
    count =
        count <= IOV_MAX && read_object(tid, vector, buffers, count * sizeof *buffers) ? count : 0;
    for (size_t i = 0; i < count; done -= buffers[i++].iov_len) {
        if (done < buffers[i].iov_len) {
            return (struct iovec){(char *)buffers[i].iov_base + done, buffers[i].iov_len - done};
        }
    }
    return (struct iovec){0};
}

uint64_t cut_call_length(const TracedCall *part) {
    return part->arguments[part->number == SYS_getrandom ? 1 : 2];
}

bool cut_call_next_part(pid_t tid, const TracedCall *call, TracedCall *part) {
    enum { LONGEST_TRANSFER = 0x7ffff000 };
    const uint64_t *given = call->arguments;
    const uint64_t done = (uint64_t)call->result;
    struct iovec rest = {(void *)(given[1] + done), done < given[2] ? given[2] - done : 0};
    struct msghdr message;
    uint64_t flags = 0;
    long number = call->number;
    if (call->result <= 0 || done >= LONGEST_TRANSFER) {
        return false;
    }
    if (number == SYS_getrandom) {
        *part = (TracedCall){number, .arguments = {given[0] + done, given[1] - done, given[2]}};
        return done < given[1];
    }
    if (number == SYS_writev) {
        number = SYS_write;
        rest = find_rest(tid, given[1], given[2], done);
    } else if (number == SYS_sendmsg && read_object(tid, given[1], &message, sizeof message)) {
        number = SYS_sendto;
        flags = given[2];
        rest = find_rest(tid, (uint64_t)message.msg_iov, message.msg_iovlen, done);
    } else if (number == SYS_sendto || number == SYS_recvfrom) {
        flags = given[3];
    } else if (number != SYS_write && number != SYS_read) {
        return false;
    }
    *part =
        (TracedCall){number, .arguments = {given[0], (uint64_t)rest.iov_base, rest.iov_len, flags}};
    return rest.iov_len > 0 && moves_all(tid, call, flags);
}
