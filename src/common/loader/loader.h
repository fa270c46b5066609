/*
 * Tells, before a program starts, whether its own dynamic loader can take the recorder. The command
 * and the recorder both ask. It uses only the stack and bare system calls, so it is safe after
 * vfork.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * The oldest glibc that has every symbol that the recorder needs, and a string that its loader was
 * the first to have. A loader comes with its own libc.
 */
#if __GLIBC_PREREQ(2, 35)
#define LOADER_OLDEST_GLIBC "2.35"
#define LOADER_NEEDED_STRING "GLIBC_2.35"
#else
#define LOADER_OLDEST_GLIBC "2.27"
#define LOADER_NEEDED_STRING "_dl_exception_create"
#endif

/* What keeps the recorder out of a program. */
typedef enum Obstacle {
    OBSTACLE_NONE,
    OBSTACLE_NO_FILE,     /* so the exec will fail */
    OBSTACLE_ONLY_PRINTS, /* the loader does, as for ldd, and runs no program */
    OBSTACLE_STATIC,
    OBSTACLE_OTHER_LIBC,
    OBSTACLE_OLD_GLIBC,
    OBSTACLE_OTHER_PROCESSOR,
    OBSTACLE_SETUID,
    OBSTACLE_SETGID,
    OBSTACLE_CAPABILITIES,
    OBSTACLE_UNREADABLE,
    /* The callers find these. */
    OBSTACLE_RUNTIME,
    OBSTACLE_OUT_OF_REACH, /* Seam's files are, after a change of user or root directory */
    OBSTACLE_COUNT
} Obstacle;

/* Remembers the last loader that passed, so that it is not read again. It starts as zero. */
typedef _Atomic uint64_t LoaderCache;

/*
 * Follows "#!" lines, and the arguments of a loader that is run by name. Relative paths start at
 * the descriptor `directory`. `argv` may be NULL.
 */
Obstacle loader_check(int directory, const char *path, char *const argv[], LoaderCache *cache);

/*
 * The same for execvp, which looks in the folders of `search`, or in its own if that is NULL.
 * `found` gets the file that it will run, or else `command`.
 */
Obstacle loader_search(int directory, const char *search, const char *command, char *const argv[],
                       LoaderCache *cache, char found[PATH_MAX]);
