/* What can be told of a program before it runs. The caller frees each result. */
#pragma once

#include <seam/runtime.h>

#include "base/error.h"
#include "loader/loader.h"

/* The file that a shell in `directory` would run for `command`, or NULL. */
char *program_find(const char *directory, const char *command, Error *error);

/* What keeps the recorder out of it, by its loader or by its runtime. */
Obstacle program_obstacle(const char *path, char *const argv[], const SeamAdapter *const *adapters);

/* Whether it has a runtime that turns the recorder away once it is loaded. */
bool program_refuses_recorder(const char *path, const SeamAdapter *const *adapters);

bool program_is_script(const char *path);

/* Whether it is one of the programs in SeamLanguage.shells, or a script that one of those will run.
 */
bool program_runs_commands(const char *path, const SeamAdapter *const *adapters);
