/* Settings in environment variables. One that is empty counts as not set. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

static inline const char *environment_or(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && value[0] ? value : otherwise;
}

static inline const char *environment_temporary_folder(void) {
    return environment_or("TMPDIR", P_tmpdir);
}
