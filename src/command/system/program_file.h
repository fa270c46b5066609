/* What can be told of a program before it runs. The caller frees each result. */
#pragma once

#include <seam/runtime.h>

#include "base/error.h"
#include "loader/loader.h"

/* The file that a shell in `directory` would run for `command`, or NULL. */
char *program_find(const char *directory, const char *command, Error *error);

/* What keeps the recorder out of it, by its loader or by its runtime. */
Obstacle program_obstacle(const char *path, char *const argv[],
                          const SeamObserver *const *observers);

/* Whether it has a runtime that turns the recorder away once it is loaded. */
bool program_shuns_recorder(const char *path, const SeamObserver *const *observers);

bool program_is_script(const char *path);

/* Whether it is one of the languages' shells, or a script that one of those will run. */
bool program_is_shell(const char *path, const SeamLanguage *const *languages);
