#include "system/temp_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

#define PREFIX "seam-"

const char *temp_files_token(void) {
    static char token[sizeof "0123456789abcdef.2147483647"];
    if (!token[0]) {
        snprintf(token, sizeof token, "%" PRIx64 ".%d", clock_now(CLOCK_REALTIME), getpid());
    }
    return token;
}

char *temp_files_token_of(const char *path) {
    const char *token = path_base(path) + strlen(PREFIX);
    return memory_format("%.*s", (int)strcspn(token, "-"), token);
}

static bool is_removed(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_nlink == 0;
}

int temp_files_create(const char *folder, const char *ending, char **path) {
    for (;;) {
        *path = memory_format("%s/" PREFIX "%s-XXXXXX%s", folder, temp_files_token(), ending);
        const int fd = mkostemps(*path, (int)strlen(ending), O_CLOEXEC);
        /* Until it is locked, another Seam can take it for a leftover. */
        if (fd < 0 || flock(fd, LOCK_EX) != 0 || !is_removed(fd)) {
            return fd;
        }
        close(fd);
        free(*path);
    }
}

static int compare_paths(const void *left, const void *right, void *context) {
    (void)context;
    return strcmp(*(char *const *)left, *(char *const *)right);
}

Strings temp_files_list(const char *folder, const char *token, const char *ending) {
    OWNED_STRING pattern = memory_format(PREFIX "%s-??????%s", token, ending);
    Strings paths = {0};
    DIR *entries = opendir(folder);
    for (const struct dirent *entry = NULL; entries && (entry = readdir(entries));) {
        if (fnmatch(pattern, entry->d_name, 0) == 0) {
            ARRAY_PUSH(&paths, path_join(folder, entry->d_name));
        }
    }
    if (entries) {
        closedir(entries);
    }
    ARRAY_SORT(&paths, compare_paths, NULL);
    return paths;
}

/* A second link may be another user's, to a file of ours that is something else. */
static bool is_private(const struct stat *status) {
    return S_ISREG(status->st_mode) && status->st_uid == geteuid() && status->st_nlink == 1 &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

int temp_files_claim(const char *path, bool waits_for_maker) {
    struct stat status;
    const int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0 || (fstat(fd, &status) == 0 && is_private(&status) &&
                   flock(fd, LOCK_EX | (waits_for_maker ? 0 : LOCK_NB)) == 0 && !is_removed(fd))) {
        return fd;
    }
    close(fd);
    return -1;
}
