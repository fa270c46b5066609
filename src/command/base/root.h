/*
 * Opens files by the paths that another process has for them. It may be in a container, whose links
 * and ".." must not lead to this machine's own files.
 */
#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"

/* A descriptor of a root directory, which outlasts its processes; or ROOT_OURS. */
typedef int Root;
enum { ROOT_OURS = 0 };

/* ROOT_OURS if the process has our root and our mounts, or cannot be looked at. */
Root root_of_process(pid_t pid);
void root_close(Root root);
bool root_is_same(Root left, Root right);

/* What is mounted under a root goes with its last process, unless this descriptor is still open. */
int root_keep_mounts(pid_t pid);

/* These fail, with errno set, for anything but a regular file. */
bool root_find_file(Root root, const char *path, struct stat *status);
bool root_read_file(Root root, const char *path, size_t limit, Bytes *contents, Error *error);

/* For reading, or -1. `flags` may be O_NOFOLLOW. */
int root_open_file(Root root, const char *path, int flags, struct stat *status);

/* Where a link in /proc/PID leads, such as "cwd", as the process itself would put it; or NULL. */
char *root_read_link(pid_t pid, const char *name);
