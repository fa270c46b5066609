/* posix_spawn can change directory before it looks for its program. */
#pragma once

#include <spawn.h>

/* A descriptor of where the child will be by then, or AT_FDCWD. `actions` may be NULL. */
int spawn_actions_open_directory(const posix_spawn_file_actions_t *actions);
void spawn_actions_close_directory(int directory);
