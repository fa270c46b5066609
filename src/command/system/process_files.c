#include "system/process_files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"

int process_root_open(pid_t pid) {
    OWNED_STRING path = memory_format("/proc/%d/root", pid);
    return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

bool root_is_ours(int root) {
    struct statx theirs = {0};
    struct statx ours = {0};
    statx(root, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &theirs);
    statx(AT_FDCWD, "/", 0, STATX_INO | STATX_MNT_ID, &ours);
    return theirs.stx_ino == ours.stx_ino && theirs.stx_mnt_id == ours.stx_mnt_id &&
           theirs.stx_dev_major == ours.stx_dev_major && theirs.stx_dev_minor == ours.stx_dev_minor;
}

/* With O_PATH, so that nothing happens if it is a device or a pipe. */
static int find_file(int root, const char *path, struct stat *status) {
    const struct open_how how = {.flags = O_PATH | O_CLOEXEC,
                                 .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    const int place = root_is_ours(root) ? openat(root, path, O_PATH | O_CLOEXEC)
                                         : (int)syscall(SYS_openat2, root, path, &how, sizeof how);
    if (place >= 0 && (fstat(place, status) != 0 || !S_ISREG(status->st_mode))) {
        close(place);
        errno = EINVAL;
        return -1;
    }
    return place;
}

int root_open_file(int root, const char *path, struct stat *status) {
    const int place = root < 0 ? -1 : find_file(root, path, status);
    if (place < 0) {
        return -1;
    }
    OWNED_STRING link = memory_format("/proc/self/fd/%d", place);
    const int fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    close(place);
    return fd;
}

int process_file_open(pid_t pid, const char *path, struct stat *status) {
    const int root = process_root_open(pid);
    const int fd = root_open_file(root, path, status);
    if (root >= 0) {
        close(root);
    }
    return fd;
}

bool process_file_status(pid_t pid, const char *path, struct stat *status) {
    const int fd = process_file_open(pid, path, status);
    return fd >= 0 && close(fd) == 0;
}
