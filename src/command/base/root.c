#include "base/root.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

static struct statx identify(Root root) {
    struct statx status = {0};
    statx(root ? root : AT_FDCWD, root ? "" : "/", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID,
          &status);
    return status;
}

bool root_is_same(Root left, Root right) {
    const struct statx a = identify(left);
    const struct statx b = identify(right);
    return a.stx_ino == b.stx_ino && a.stx_mnt_id == b.stx_mnt_id &&
           a.stx_dev_major == b.stx_dev_major && a.stx_dev_minor == b.stx_dev_minor;
}

Root root_of_process(pid_t pid) {
    OWNED_STRING path = memory_format("/proc/%d/root", pid);
    const int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) {
        return ROOT_OURS;
    }
    const Root root = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    if (root > 0 && !root_is_same(root, ROOT_OURS)) {
        return root;
    }
    root_close(root);
    return ROOT_OURS;
}

void root_close(Root root) {
    if (root > 0) {
        close(root);
    }
}

int root_keep_mounts(pid_t pid) {
    OWNED_STRING path = memory_format("/proc/%d/ns/mnt", pid);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* With O_PATH, so that nothing happens if it is a device or a pipe. */
static int find_file(Root root, const char *path, int flags, struct stat *status) {
    const struct open_how how = {.flags = O_PATH | O_CLOEXEC | flags,
                                 .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    const int place =
        root ? (int)syscall(SYS_openat2, root, path, &how, sizeof how) : open(path, (int)how.flags);
    if (place >= 0 && (fstat(place, status) != 0 || !S_ISREG(status->st_mode))) {
        close(place);
        errno = EINVAL;
        return -1;
    }
    return place;
}

bool root_find_file(Root root, const char *path, struct stat *status) {
    const int place = find_file(root, path, 0, status);
    return place >= 0 && close(place) == 0;
}

int root_open_file(Root root, const char *path, int flags, struct stat *status) {
    const int place = find_file(root, path, flags, status);
    if (place < 0) {
        return -1;
    }
    OWNED_STRING link = memory_format("/proc/self/fd/%d", place);
    const int fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    close(place);
    return fd;
}

bool root_read_file(Root root, const char *path, size_t limit, Bytes *contents, Error *error) {
    struct stat status;
    const int place = find_file(root, path, 0, &status);
    if (place < 0) {
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    }
    OWNED_STRING link = memory_format("/proc/self/fd/%d", place);
    const bool is_read =
        (size_t)status.st_size > limit
            ? FAIL(error, "%s is larger than the limit of %zu MiB", path, limit >> 20)
            : file_read(link, limit, contents, error);
    close(place);
    return is_read;
}

static char *read_link(pid_t pid, const char *name) {
    OWNED_STRING link = memory_format("/proc/%d/%s", pid, name);
    char target[PATH_MAX];
    const ssize_t length = readlink(link, target, sizeof target);
    return length > 0 ? memory_format("%.*s", (int)length, target) : NULL;
}

/* After a plain chroot, the kernel gives paths from our root. */
char *root_read_link(pid_t pid, const char *name) {
    OWNED_STRING root = read_link(pid, "root");
    OWNED_STRING path = read_link(pid, name);
    const size_t length = root && path && root[1] ? strlen(root) : 0;
    const bool is_within =
        length > 0 && strncmp(path, root, length) == 0 && (!path[length] || path[length] == '/');
    return !path        ? NULL
           : !is_within ? memory_format("%s", path)
                        : memory_format("%s", path[length] ? path + length : "/");
}
