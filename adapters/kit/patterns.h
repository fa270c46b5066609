/* For the code that runs only in the command. Unlike the rest of the kit, it is not for handlers.
 */
#pragma once

#include <fnmatch.h>

#include "memory.h"

/* `globs` ends with NULL. */
static inline bool matches_any(const char *const *globs, const char *text) {
    while (*globs && fnmatch(*globs, text, 0) != 0) {
        globs++;
    }
    return *globs != NULL;
}
