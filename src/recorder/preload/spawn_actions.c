#include "preload/spawn_actions.h"

#include <fcntl.h>

#include "syscall/syscall.h"

/* glibc has no call that reads the list back. Its layout has been this since it gained chdir. */
enum { ACTION_CHDIR = 3, ACTION_FCHDIR = 4 };

typedef struct Action {
    int kind;
    union {
        const char *path;
        int fd;
        long largest[3];
    };
} Action;

int spawn_actions_open_directory(const posix_spawn_file_actions_t *actions) {
    enum { FLAGS = O_PATH | O_DIRECTORY | O_CLOEXEC };
    int directory = AT_FDCWD;
    for (int i = 0; actions && i < actions->__used; i++) {
        const Action *action = (const Action *)actions->__actions + i;
        if (action->kind == ACTION_CHDIR || action->kind == ACTION_FCHDIR) {
            const long inner = action->kind == ACTION_CHDIR
                                   ? SYSCALL(openat, directory, (long)action->path, FLAGS)
                                   : SYSCALL(openat, action->fd, (long)".", FLAGS);
            spawn_actions_close_directory(directory);
            directory = inner < 0 ? -1 : (int)inner;
        }
    }
    return directory;
}

void spawn_actions_close_directory(int directory) {
    if (directory >= 0) {
        SYSCALL(close, directory);
    }
}
