/*
 * Opens files by the paths that another process has for them. It may be in a container, whose links
 * and ".." must not lead to this machine's own files.
 */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

/* A descriptor of the process's root directory, which outlasts the process; or -1. */
int process_root_open(pid_t pid);

/* Whether that descriptor is of our own root, with our own mounts. */
bool root_is_ours(int root);

/* Opens a regular file under `root` for reading, or gives -1. */
int root_open_file(int root, const char *path, struct stat *status);

/* The same, under the root of a process that is alive. */
int process_file_open(pid_t pid, const char *path, struct stat *status);
bool process_file_status(pid_t pid, const char *path, struct stat *status);
